// What the server sends and the pages read. It holds only types, so that no server code reaches the browser.
import type { CauseCount, Counts } from '../recovery/replay/tally.js'
import type { GroupView, RecordDetail, Stats } from '../recovery/review.js'
import type { RecordView } from '../recovery/views.js'

export type { FailureClass } from '../record/failure.js'
export type { State } from '../recovery/filter.js'
export type { Preview as Outcome } from '../recovery/replay/dry-run.js'
export type { Gate } from '../recovery/replay/gate.js'
export type { AuditEntry } from '../recovery/store/journal.js'
export type { Preview } from '../recovery/views.js'
export type { RecordDetail, RecordView, Stats }

export interface Session {
  name: string
  role: 'operator' | 'viewer'
  has_tokens: boolean
  /** The background work that is failing. While `import` is, new failures do not show. */
  outages: { task: string; reason: string }[]
  /** The topics, files or index at each end. */
  source: string
  sink: string
}

export interface Objective {
  name: string
  breached: boolean
  detail: string
}

export type Range = '1h' | '24h' | '7d' | '30d'

/** New failures in buckets of `step` milliseconds, from `start`. */
export interface Timeline {
  start: number
  step: number
  buckets: number
  series: Record<string, number[]>
}

export interface Group extends GroupView {
  /** New failures in each of the last 24 hours. */
  trend: number[]
}

export interface OverviewPage {
  stats: Stats
  timeline: Timeline
  groups: Group[]
}

export interface GroupsPage {
  groups: Group[]
  /** There are smaller groups than these. */
  more: boolean
}

export interface RecordsPage {
  records: RecordView[]
  next: number | null
  total: number
  /** When the filter names one group. */
  group: Group | null
}

export interface PipelineStep {
  type: string
  /** Its tag, or the field that it works on. */
  label: string | null
  failed: boolean
}

export interface RecordPage {
  record: RecordDetail
  /** As the files on disk have them now. */
  steps: PipelineStep[]
  /** Why no step is marked, if none is. */
  steps_note: string | null
}

export interface RawPayload {
  base64: string
  size: number
  truncated: boolean
}

/** How many pending records a filter matched. */
export interface Tally {
  pending: number
  /** The filter, in words. */
  scope: string
  /** The newest record in the store at the time. */
  last_seq: number
}

/** The records that an operator saw counted, and none that have been imported since. */
export interface Counted extends Pick<Tally, 'last_seq'> {
  /** As a query string. */
  filter: string
}

export interface Progress extends Pick<Counts, 'total' | 'replayed' | 'failed'> {
  dropped?: number
  /** Known once it has ended. */
  causes?: CauseCount[]
  /** Of a dry run's `replayed`: the sink refused these last time, and only a write can tell whether it still would. */
  unproven?: number
}

export interface Task extends Progress {
  id: string
  kind: 'replay' | 'dry_run'
  state: 'running' | 'cancelling' | 'done' | 'cancelled' | 'failed'
  actor: string
  scope: string
  started_at: string
  /** When a record last got an outcome. */
  advanced_at: string
  ended_at: string | null
  error: string | null
}
