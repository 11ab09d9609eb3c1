import { z } from 'zod'
import { type Filter, inStates, STATES } from '../recovery/filter.js'
import type { Recovery } from '../recovery/recovery.js'
import { listGroups, listRecords, showRecord, statsOf } from '../recovery/review.js'
import { countRecords, lastSeq } from '../recovery/store/summaries.js'
import { failuresOverTime } from '../recovery/store/timeline.js'
import { count } from '../support/options.js'
import type { Group, GroupsPage, OverviewPage, Range, RecordPage, RecordsPage, Tally, Timeline } from './contract.js'
import { type Call, filterIn, parsed, type Routes, recordId } from './request.js'
import { scopeOf } from './scope.js'
import { stepsOf } from './steps.js'

type Buckets = Pick<Timeline, 'step' | 'buckets'>

const MINUTE = 60_000
const HOUR = 60 * MINUTE
const RANGES: Record<Range, Buckets> = {
  '1h': { step: MINUTE, buckets: 60 },
  '24h': { step: 30 * MINUTE, buckets: 48 },
  '7d': { step: 6 * HOUR, buckets: 28 },
  '30d': { step: 24 * HOUR, buckets: 30 },
}
const TREND: Buckets = { step: HOUR, buckets: 24 }
const OVERVIEW_GROUPS = 5
const MOST_GROUPS = 100

const overviewQuery = z.object({ range: z.enum(Object.keys(RANGES) as Range[]).default('24h') })
const pageQuery = z.object({ after: count.optional() })
const recordQuery = z.object({ id: recordId })

/** The last bucket is the one that holds the present. */
async function timelineOf({ store }: Recovery, { step, buckets }: Buckets, groups?: string[]): Promise<Timeline> {
  const until = (Math.floor(Date.now() / step) + 1) * step
  const range = { since: until - buckets * step, until, step }
  return { ...(await failuresOverTime(store, groups ? 'group' : 'class', range, { groups })), buckets }
}

async function groupsOf(recovery: Recovery, filter: Filter, limit: number): Promise<Group[]> {
  const groups = await listGroups(recovery, filter, limit)
  if (groups.length === 0) return []
  const ids = groups.map(({ group }) => group)
  const { series } = await timelineOf(recovery, TREND, ids)
  return groups.map((group) => ({ ...group, trend: series[group.group] ?? new Array(TREND.buckets).fill(0) }))
}

async function overview({ recovery, query }: Call): Promise<OverviewPage> {
  const { range } = parsed(overviewQuery, Object.fromEntries(query))
  return {
    stats: await statsOf(recovery),
    timeline: await timelineOf(recovery, RANGES[range]),
    groups: await groupsOf(recovery, {}, OVERVIEW_GROUPS),
  }
}

async function groups({ recovery, query }: Call): Promise<GroupsPage> {
  const found = await groupsOf(recovery, filterIn(query), MOST_GROUPS + 1)
  return { groups: found.slice(0, MOST_GROUPS), more: found.length > MOST_GROUPS }
}

async function records({ recovery, query }: Call): Promise<RecordsPage> {
  const page = parsed(pageQuery, Object.fromEntries(query))
  const filter = filterIn(new URLSearchParams([...query].filter(([key]) => key !== 'after')))
  const total = await countRecords(recovery.store, filter)
  const [group] =
    filter.groups?.length === 1 ? await groupsOf(recovery, { groups: filter.groups, states: STATES }, 1) : []
  // Looking for the first of no records would read them all.
  const found = total === 0 ? { records: [], next: null } : await listRecords(recovery, filter, page)
  return { ...found, total, group: group ?? null }
}

async function record({ recovery, query }: Call): Promise<RecordPage> {
  const found = await showRecord(recovery, parsed(recordQuery, Object.fromEntries(query)).id)
  return { record: found, ...stepsOf(recovery.config, found) }
}

async function tally({ recovery, query }: Call): Promise<Tally> {
  const filter = inStates(filterIn(query), ['PENDING_REVIEW'])
  const last_seq = await lastSeq(recovery.store)
  const pending = await countRecords(recovery.store, { ...filter, lastSeq: last_seq })
  return { pending, last_seq, scope: await scopeOf(recovery, filter) }
}

/** What any caller may read. All of it is redacted. */
export const pageRoutes: Routes = { overview, groups, records, record, tally }
