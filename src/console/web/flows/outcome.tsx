import type { VNode } from 'preact'
import type { Outcome } from '../../contract.js'
import { ClassBadge } from '../parts/labels.js'
import { HELD } from '../parts/progress.js'
import { Notice } from '../parts/states.js'
import { Payload, Text } from '../parts/text.js'

const UNWRITTEN = {
  dropped: 'The pipeline would drop it on purpose.',
  'already there': 'The index has it already, so nothing would be written.',
  superseded: 'A later record has taken its id, so nothing would be written.',
}

export function OutcomeView({ outcome }: { outcome: Outcome }): VNode {
  if (outcome.outcome === 'held') return <Notice tone="warning">{HELD}</Notice>
  if (outcome.outcome === 'quarantined')
    return (
      <Notice tone="bad">
        <div>
          It would fail: <strong>{outcome.code}</strong> <ClassBadge name={outcome.failure_class} />
        </div>
        <code>
          <Text>{outcome.message}</Text>
        </code>
      </Notice>
    )
  if (outcome.outcome !== 'delivered') return <Notice tone="info">{UNWRITTEN[outcome.outcome]}</Notice>
  return (
    <>
      <Notice tone="good">
        It would pass
        <Text>{`${outcome.index ? ` to ${outcome.index}` : ''}${outcome.id ? ` as ${outcome.id}` : ''}.`}</Text>
      </Notice>
      <Payload label="Resulting document" text={outcome.document} />
    </>
  )
}
