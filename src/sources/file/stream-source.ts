import type { Source } from '../../flow/source.js'

export function stdinSource(_options: object): Source {
  throw new Error('not supported yet')
}
