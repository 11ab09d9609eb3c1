import type { Protection } from '../governance/protection.js'
import type { StoredRecord } from './store/records.js'
import { viewOf } from './views.js'

const MESSAGE_LENGTH = 4096

const keyword = { type: 'keyword', ignore_above: 1024 }

export const FAILURE_MAPPING = {
  dynamic: 'strict',
  _meta: { lazaret_version: 1 },
  properties: {
    '@timestamp': { type: 'date' },
    original_message: { type: 'text' },
    event_id: keyword,
    original_target: keyword,
    tenant: keyword,
    ingest: {
      properties: {
        failed: { type: 'boolean' },
        failure_class: keyword,
        failure_code: keyword,
        failure_message: { type: 'text' },
        failed_pipeline: keyword,
        failed_processor: keyword,
        pipeline_version: keyword,
        group: keyword,
        received_at: { type: 'date' },
        replay_count: { type: 'integer' },
        state: keyword,
      },
    },
  },
}

/** Redacted. Where dead letters are encrypted, it holds none of the record's text, since the index would not be. */
export function failureDocument(record: StoredRecord, protection: Protection): object {
  const view = viewOf(record, protection, MESSAGE_LENGTH)
  const showsText = protection.keyring === undefined && !view.locked
  return {
    '@timestamp': view.failed_at,
    original_message: showsText ? view.preview?.text : undefined,
    event_id: view.event_id,
    original_target: view.target.index,
    tenant: view.tenant,
    ingest: {
      failed: true,
      failure_class: view.failure_class,
      failure_code: view.code,
      failure_message: showsText ? view.message : undefined,
      failed_pipeline: view.failed_pipeline ?? view.pipeline,
      failed_processor: view.tag ?? view.stage,
      pipeline_version: view.pipeline_version,
      group: view.group,
      received_at: view.received_at,
      replay_count: view.replay_count,
      state: view.state,
    },
  }
}
