import type { Config } from '../config/schema.js'
import type { SourceSettings } from '../flow/options.js'
import type { Source } from '../flow/source.js'
import { ConfigError } from '../support/errors.js'

export function configuredHttpSource(
  _config: Config,
  _source: Extract<Config['source'], { type: 'http' }>,
  _settings: SourceSettings,
): Source {
  throw new ConfigError('http is not supported yet')
}
