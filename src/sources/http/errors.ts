import { HttpError } from '../../listener/http.js'

const TYPES: Record<number, string> = {
  401: 'security_exception',
  403: 'security_exception',
  404: 'resource_not_found_exception',
  413: 'content_too_long_exception',
  429: 'es_rejected_execution_exception',
  500: 'exception',
  503: 'node_closed_exception',
}

/** A refusal in the engines' shape, which is what shippers log. */
export function errorBody({ status, message }: HttpError): object {
  const cause = { type: TYPES[status] ?? 'illegal_argument_exception', reason: message }
  return { error: { root_cause: [cause], ...cause }, status }
}

const RETRY_SOON = { 'retry-after': '1' }

export function tooBusy(): HttpError {
  return new HttpError(429, 'lazaret is behind, and took none of this request; send it again shortly', RETRY_SOON)
}

export function shuttingDown(): HttpError {
  return new HttpError(503, 'lazaret is stopping; send this request again', RETRY_SOON)
}
