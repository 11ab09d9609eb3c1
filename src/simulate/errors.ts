import type { Failure } from '../record/failure.js'
import type { Fields } from '../record/value.js'
import { ConfigError, LazaretError } from '../support/errors.js'

function engineError(type: string, reason: string, details: Fields = {}): Fields {
  return { root_cause: [{ type, reason }], type, reason, ...details }
}

/** A record's failure in the engines' shape, with what its dead letter would say. */
export function failureError(failure: Failure): Fields {
  const type = failure.code === 'FailProcessor' ? 'fail_processor_exception' : 'illegal_argument_exception'
  const { failureClass, code, stage, tag, pipeline, step } = failure
  const details = { failure_class: failureClass, code, processor_type: stage, processor_tag: tag, pipeline, step }
  return engineError(type, failure.message, details)
}

/** The response to a request that cannot be run. An error that is not the user's mistake is thrown on. */
export function refusal(error: unknown): Fields {
  if (!(error instanceof LazaretError)) throw error
  const place = error instanceof ConfigError && error.path.length > 0 ? `${error.path.join('.')}: ` : ''
  return { error: engineError('parse_exception', place + error.message), status: 400 }
}
