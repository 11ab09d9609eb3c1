import { REDACTED } from '../governance/redactor.js'
import type { Filter } from '../recovery/filter.js'
import type { Recovery } from '../recovery/recovery.js'
import { listRecords } from '../recovery/review.js'
import { isoTime } from '../recovery/views.js'

/** A filter in words, fit for a viewer to read. */
export async function scopeOf(recovery: Recovery, filter: Filter): Promise<string> {
  const { ids, groups, classes, tenants, eventIds, since, until } = filter
  const { redactor } = recovery.protection
  const isNamed = (ids ?? groups)?.length === 1
  const sample = isNamed ? (await listRecords(recovery, { ids, groups }, { limit: 1 })).records[0] : undefined
  const parts = [
    ids && (sample ? `Record ${sample.event_id}` : `A selection of ${ids.length}`),
    groups && `Group ${sample?.code ?? groups.join(', ')}`,
    classes && `Class ${classes.join(', ')}`,
    tenants && `Tenant ${tenants.map((name) => redactor.tenant(name)).join(', ')}`,
    eventIds && `Event ${redactor.hidesIds ? REDACTED : eventIds.join(', ')}`,
    since !== undefined && `Since ${isoTime(since)}`,
    until !== undefined && `Until ${isoTime(until)}`,
  ]
  return redactor.text(parts.filter(Boolean).join(' · ')) || 'Every pending record'
}
