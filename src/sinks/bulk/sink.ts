import type { Writable } from 'node:stream'

export function bulkSink(_options: object): Writable {
  throw new Error('not supported yet')
}
