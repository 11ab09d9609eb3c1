import type { IngestRecord } from '../../record/record.js'
import { type ItemResult, type RequestFailure, reasonOf, typeOf } from './response.js'

/**
 * - `accepted`: it is in the index.
 * - `rejected`: the error identifies the record.
 * - `unavailable`: a capacity, shard or block error, which spends no attempts during the grace.
 * - `transient`: any other server error.
 * - `needs-create`: the target is a data stream.
 */
export type Verdict = 'accepted' | 'rejected' | 'unavailable' | 'transient' | 'needs-create' | 'auth'

const UNAVAILABLE_TYPES = new Set([
  'cluster_block_exception',
  'index_closed_exception',
  'unavailable_shards_exception',
  'no_shard_available_action_exception',
  'node_not_connected_exception',
  'node_closed_exception',
  'process_cluster_event_timeout_exception',
])

/** Errors about the index itself. They are a record's fault only where the record chose the index. */
const INDEX_TYPES = new Set(['index_not_found_exception', 'invalid_index_name_exception'])
const CLUSTER_IS_FULL = /this action would add \[\d+\] (total )?shards|no write index is defined for alias/

/** Whether the error says that the index takes no writes, from anyone. */
export function namesIndex({ error }: ItemResult): boolean {
  const type = typeOf(error) ?? ''
  return type === 'cluster_block_exception' || type === 'index_closed_exception' || INDEX_TYPES.has(type)
}

export function needsCreate(reason: string): boolean {
  return reason.includes('op_type of create are allowed in data streams')
}

export function verdictOf(
  item: ItemResult,
  record: IngestRecord,
  configuredIndex: string,
  mayHaveLanded: boolean,
): Verdict {
  const { status, error } = item
  if (status < 300) return item.failure_store === 'used' ? 'rejected' : 'accepted'
  if (
    status === 404 &&
    record.action === 'delete' &&
    (error === undefined || typeOf(error) === 'index_not_found_exception')
  )
    return 'accepted'
  // No other record has a derived id, so what holds it is an earlier delivery of this one.
  if (status === 409)
    return record.action === 'create' && (mayHaveLanded || record.id === undefined) ? 'accepted' : 'rejected'
  const type = typeOf(error) ?? ''
  const reason = reasonOf(error)
  const isConfigured = record.index === configuredIndex
  if (status === 429 || status === 503 || UNAVAILABLE_TYPES.has(type) || CLUSTER_IS_FULL.test(reason))
    return 'unavailable'
  if (status === 401 || (status === 403 && isConfigured)) return 'auth'
  if (INDEX_TYPES.has(type) && isConfigured) return 'unavailable'
  if (record.action === 'index' && needsCreate(reason)) return 'needs-create'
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
