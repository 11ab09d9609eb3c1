import type { Failure } from '../../record/failure.js'
import type { IngestRecord } from '../../record/record.js'
import { ConfigError } from '../../support/errors.js'

export function compileCondition(
  _source: string,
  _context: { needsBudget(): void },
): (record: IngestRecord) => boolean | Failure {
  throw new ConfigError('conditions are not supported yet')
}
