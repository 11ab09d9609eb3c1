import type { IngestRecord } from '../../record/record.js'
import { type ItemResult, type RequestFailure, reasonOf, typeOf } from './response.js'

/**
 * What an index can ask of each write to it.
 * - `needs-create`: it is a data stream, or is append-only.
 * - `needs-no-id`: it is a time series, and makes each id from the document's dimensions and timestamp. Two records can
 *   share those, so it also gets `create`, lest one replace the other.
 */
export type Demand = 'needs-create' | 'needs-no-id'

/**
 * - `accepted`: it is in the index.
 * - `rejected`: the error identifies the record.
 * - `unavailable`: a capacity, shard or block error, which spends no attempts during the grace.
 * - `transient`: any other server error.
 * - `auth`, `bad-name`: the credentials or the configured index are wrong, which ends the run.
 */
export type Verdict = 'accepted' | 'rejected' | 'unavailable' | 'transient' | 'auth' | 'bad-name' | Demand

const BLOCK_TYPES = new Set(['cluster_block_exception', 'index_create_block_exception', 'index_closed_exception'])

/** The status does not tell: a block can be a 403, a closed index is a 400, and a shard on the move is a 404. */
const UNAVAILABLE_TYPES = new Set([
  ...BLOCK_TYPES,
  'unavailable_shards_exception',
  'no_shard_available_action_exception',
  'shard_not_found_exception',
  'illegal_index_shard_state_exception',
  'index_shard_closed_exception',
  'node_not_connected_exception',
  'node_closed_exception',
  'process_cluster_event_timeout_exception',
])

// These errors have no type of their own. Each pattern is anchored, because another error can quote a record.
const SETUP_PROBLEMS: readonly [reason: RegExp, problem: string][] = [
  [/^Validation Failed: \d+: this action would add \[\d+\] /, 'the cluster is at its limit of shards'],
  [/^no write index is defined for alias /, 'the alias has no write index'],
  [/^pipeline with id \[[^\]]*\] does not exist/, 'its default or final pipeline does not exist'],
]
const IS_DATA_STREAM = /^only write ops with an op_type of create are allowed in data streams/
const IS_APPEND_ONLY = /^Validation Failed: \d+: Operation \[INDEX\] is not allowed with a custom document id /
const IS_TIME_SERIES = /^(?:\[\d+:\d+\] )?failed to parse: _id must be unset or set to /
const SAME_VERSION = /current version \[(\d+)\] is higher or equal to the one provided \[\1\]$/

/** The reason, unless a `fail` processor on the cluster wrote it, perhaps from the record. */
function engineReason({ error }: ItemResult): string {
  return typeOf(error) === 'fail_processor_exception' ? '' : reasonOf(error)
}

/** What is wrong with how the index is set up, in words of our own that are safe to log. */
export function setupProblem(item: ItemResult): string | undefined {
  const reason = engineReason(item)
  return SETUP_PROBLEMS.find(([pattern]) => pattern.test(reason))?.[1]
}

/** Whether the error says that the index takes no writes, from anyone. */
export function namesIndex(item: ItemResult): boolean {
  const type = typeOf(item.error) ?? ''
  return BLOCK_TYPES.has(type) || type === 'index_not_found_exception' || setupProblem(item) !== undefined
}

export function needsCreate(reason: string): boolean {
  return IS_DATA_STREAM.test(reason) || IS_APPEND_ONLY.test(reason)
}

/** Whether a conflict is with a document of the very external version that was sent. */
export function holdsSameVersion({ error }: ItemResult): boolean {
  return SAME_VERSION.test(reasonOf(error))
}

/** A pipeline on the cluster can send a record to a bad name of its own, which must not end the run. */
function badNameVerdict(reason: string, configuredIndex: string): Verdict {
  if (reason.startsWith(`Invalid index name [${configuredIndex}]`)) return 'bad-name'
  if (!configuredIndex.startsWith('<')) return 'rejected'
  // The error gives date math resolved, so only a capital before the date is sure to be the configured name's fault.
  return /^[^{]*[A-Z]/.test(configuredIndex) ? 'bad-name' : 'unavailable'
}

export function verdictOf(item: ItemResult, record: IngestRecord, configuredIndex: string): Verdict {
  const { status, error } = item
  if (status < 300) return item.failure_store === 'used' ? 'rejected' : 'accepted'
  const type = typeOf(error) ?? ''
  const isAlreadyGone = status === 404 && (error === undefined || type === 'index_not_found_exception')
  if (record.action === 'delete' && isAlreadyGone) return 'accepted'
  if (status === 429 || status === 503 || UNAVAILABLE_TYPES.has(type) || setupProblem(item) !== undefined)
    return 'unavailable'
  const isConfigured = record.index === configuredIndex
  if (status === 401 || (status === 403 && isConfigured)) return 'auth'
  // A missing index or a bad name is a record's fault only where the record chose it.
  if (isConfigured && type === 'index_not_found_exception') return 'unavailable'
  const reason = engineReason(item)
  if (isConfigured && type === 'invalid_index_name_exception') return badNameVerdict(reason, configuredIndex)
  if (record.action === 'index' && needsCreate(reason)) return 'needs-create'
  if (record.id === undefined && IS_TIME_SERIES.test(reason)) return 'needs-no-id'
  return status >= 500 || status === 408 ? 'transient' : 'rejected'
}

export function isAuthFailure({ status, type }: RequestFailure): boolean {
  return status === 401 || (status === 403 && type !== undefined && /security|authoriz/.test(type))
}

/** Whether a record's content is a likely cause, so that the request should be cut up at once. */
export function pointsAtContent({ status, type, isBlameless }: RequestFailure): boolean {
  if (isBlameless || UNAVAILABLE_TYPES.has(type ?? '')) return false
  return status === 500 || (status >= 400 && status < 500 && status !== 408 && status !== 429)
}

/** Whether the engine itself named what is wrong with the one record in a request. */
export function identifiesRecord({ type }: RequestFailure): boolean {
  return type === 'action_request_validation_exception' || type === 'routing_missing_exception'
}

/** `mapper_parsing_exception` becomes `MapperParsing`. */
export function codeFor(status: number, type: string | undefined): string {
  if (type === undefined) return status === 0 ? 'NoAnswer' : status === 413 ? 'TooLarge' : `Status${status}`
  return type.replace(/_exception$/, '').replace(/(?:^|_+)([a-z])/g, (_, letter: string) => letter.toUpperCase())
}
