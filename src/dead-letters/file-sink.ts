import type { Writable } from 'node:stream'
import type { Protection } from '../governance/protection.js'
import { ConfigError } from '../support/errors.js'

export function fileDeadLetters(_options: { data_dir?: string; protection?: Protection } = {}): Writable {
  throw new ConfigError('dead-letter files are not supported yet')
}
