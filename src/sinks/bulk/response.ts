import type { ClusterResponse } from '../../cluster/client.js'

interface EngineError {
  type?: string
  reason?: string
  caused_by?: EngineError
}

export interface ItemResult {
  status: number
  error?: EngineError | string
  failure_store?: string
  _index?: string
  _id?: string
  _seq_no?: number
  _primary_term?: number
}

/** A request that gave no result for each of its records. */
export interface RequestFailure {
  /** 0 where no answer came, or the answer could not be read. */
  readonly status: number
  readonly type?: string
  readonly reason?: string
  /** For the log. It never quotes the server's text, which may quote a record. */
  readonly summary: string
  /** For a dead letter. */
  readonly detail: string
  /** The server cannot have carried it out. */
  readonly neverLanded: boolean
  /** No record's content can have caused it. */
  readonly isBlameless: boolean
}

const BASIC_FIELDS = 'errors,items.*.status,items.*.error,items.*.failure_store'
const COPY_FIELDS = `${BASIC_FIELDS},items.*._index,items.*._id,items.*._seq_no,items.*._primary_term`

/** Each item keeps its `status`, or the filter would remove it and shift the rest. */
export function filterPath(wantsCopies: boolean): string {
  return wantsCopies ? COPY_FIELDS : BASIC_FIELDS
}

const ALL_ACCEPTED = ['index', 'create'].map((action) => ({
  itemLength: `{"${action}":{"status":201}},`.length,
  pattern: new RegExp(
    String.raw`^\{"errors":false,"items":\[(?:\{"${action}":\{"status":20[01]\}\},)*\{"${action}":\{"status":20[01]\}\}\]\}$`,
  ),
}))
const ENVELOPE_LENGTH = '{"errors":false,"items":[]}'.length - 1

/** Recognises the usual answer without building an object for each record. */
export function acceptsAll({ status, body }: ClusterResponse, count: number): boolean {
  return (
    status === 200 &&
    ALL_ACCEPTED.some(
      ({ itemLength, pattern }) => body.length === ENVELOPE_LENGTH + count * itemLength && pattern.test(body),
    )
  )
}

/** An error's type, where it has the shape of one. Only this much of an error may reach a log. */
export function typeOf(error: ItemResult['error']): string | undefined {
  const type = typeof error === 'object' ? error?.type : undefined
  return typeof type === 'string' && /^[a-z_]{1,80}$/.test(type) ? type : undefined
}

export function reasonOf(error: ItemResult['error']): string {
  if (typeof error !== 'object' || error === null) return String(error ?? '')
  const cause = error.caused_by?.reason
  return cause === undefined || cause === error.reason ? String(error.reason ?? '') : `${error.reason}: ${cause}`
}

function parseBody(body: string): { items?: unknown; error?: ItemResult['error'] } | undefined {
  try {
    return JSON.parse(body) ?? undefined
  } catch {
    return undefined
  }
}

function unreadable(problem: string): RequestFailure {
  return { status: 0, summary: problem, detail: problem, neverLanded: false, isBlameless: false }
}

/** Statuses that say the URL is wrong, whatever was sent to it. */
const WRONG_PLACE = new Set([301, 302, 303, 307, 308, 404, 405, 407])

/** One result for each record, or else none at all. */
export function readResponse({ status, body }: ClusterResponse, count: number): ItemResult[] | RequestFailure {
  const parsed = parseBody(body)
  if (status < 200 || status >= 300) {
    const type = typeOf(parsed?.error)
    const summary = `the server answered ${status}${type ? ` ${type}` : ''}${WRONG_PLACE.has(status) ? ' (check sink.url)' : ''}`
    const reason = reasonOf(parsed?.error)
    // A web page with 403 is a firewall's, which may have objected to one record's text.
    const isSecurity = status === 403 && type === undefined && !body.trimStart().startsWith('<')
    return {
      status,
      type: isSecurity ? 'security_exception' : type,
      reason,
      summary,
      detail: type === undefined ? summary : `${summary}: ${reason}`,
      neverLanded: status < 500,
      isBlameless: WRONG_PLACE.has(status),
    }
  }
  if (!Array.isArray(parsed?.items)) return unreadable('the answer is not a bulk response (check sink.url)')
  if (parsed.items.length !== count)
    return unreadable(`the answer has ${parsed.items.length} results for ${count} records`)
  const items = parsed.items.map((item) => item?.index ?? item?.create ?? item?.delete) as (ItemResult | undefined)[]
  return items.every((item) => typeof item?.status === 'number' && item.status >= 200)
    ? (items as ItemResult[])
    : unreadable('the answer has a result with no status')
}
