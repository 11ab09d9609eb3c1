import type { Source } from '../../flow/source.js'
import { ConfigError } from '../../support/errors.js'

export function kafkaSource(_options: object): Source {
  throw new ConfigError('kafka is not supported yet')
}
