/** What a failed call points to. A run of failures pauses the source only as far as it may be an outage. */
export type Blame = 'record' | 'dependency' | 'unclear'

const OUTAGE_CODE = /^(?:ECONN|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|EPIPE|E(?:HOST|NET)UNREACH|UND_ERR_(?:SOCKET|\w+_TIMEOUT))/
const OUTAGE_NAME = /Timeout|Abort|Connection|Network|Offline|Unavailable/
/** For clients that give no code. It takes whole phrases, because a message may quote the record. */
const OUTAGE_PHRASE =
  /connection (?:is |was )?(?:refused|reset|closed|terminated|lost)|not connected|client is (?:closed|offline)|timed out|service unavailable|\b(?:HTTP|status|status code):? (?:429|5\d\d)\b/i
const MAX_CAUSES = 8

function showsOutage(thrown: unknown, depth: number): boolean {
  if (typeof thrown !== 'object' || thrown === null || depth > MAX_CAUSES) return false
  const { code, name, message, status, statusCode = status, cause } = thrown as Record<string, unknown>
  const matches = (pattern: RegExp, text: unknown): boolean => typeof text === 'string' && pattern.test(text)
  return (
    matches(OUTAGE_CODE, code) ||
    matches(OUTAGE_NAME, name) ||
    matches(OUTAGE_PHRASE, message) ||
    (typeof statusCode === 'number' && (statusCode === 429 || statusCode >= 500)) ||
    showsOutage(cause, depth + 1)
  )
}

/** Code that is not asynchronous has waited for no server. */
export function blameFor(thrown: unknown, isAsync: boolean): Blame {
  if (showsOutage(thrown, 0)) return 'dependency'
  return isAsync ? 'unclear' : 'record'
}

/** What JavaScript itself throws at a mistake in code. `fetch` throws a `TypeError` too, but gives its cause. */
export function looksLikeBug(thrown: unknown): boolean {
  return (thrown instanceof TypeError || thrown instanceof ReferenceError) && thrown.cause === undefined
}
