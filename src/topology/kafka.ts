import type { Writable } from 'node:stream'
import type { Config } from '../config/schema.js'
import type { Protection } from '../governance/protection.js'
import { ConfigError } from '../support/errors.js'
import type { Logger } from '../support/log.js'

export function configuredKafkaSink(_config: Config, _sink: Extract<Config['sink'], { type: 'kafka' }>): Writable {
  throw new ConfigError('kafka is not supported yet')
}

export function configuredKafkaDeadLetters(_config: Config, _log: Logger, _protection: Protection): Writable {
  throw new ConfigError('kafka is not supported yet')
}
