import { groupBy } from '../../support/group-by.js'
import type { Plan } from './bisection.js'
import type { Encoder } from './encoder.js'
import { targetOf, type Write } from './request.js'

/**
 * For a server that refuses the whole request when it holds an `index` for a data stream. The error does not name the
 * stream, so each target goes by itself, and one that is refused then is a stream.
 */
export function planForDataStream(writes: readonly Write[], encoder: Encoder): Plan | undefined {
  const byTarget = groupBy(writes, ({ record }) => targetOf(record))
  if (byTarget.size === 1) {
    const refused = writes.filter(({ record }) => record.action === 'index')
    if (refused.length === 0) return undefined
    for (const write of refused) encoder.comply(write, 'needs-create')
  }
  return { pieces: [...byTarget.values()], goFirst: true, pause: 0, isOutage: false }
}
