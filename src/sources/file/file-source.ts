import type { Source } from '../../flow/source.js'

export function fileSource(_options: object): Source {
  throw new Error('not supported yet')
}
