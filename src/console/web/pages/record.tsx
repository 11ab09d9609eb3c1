import type { VNode } from 'preact'
import type { AuditEntry, Preview, RecordDetail, RecordPage } from '../../contract.js'
import { useApi } from '../api.js'
import { PayloadCard } from '../flows/payload.js'
import { Resolve } from '../flows/resolve.js'
import { dotted, moment, REDACTED, STATE_NAMES, sentence } from '../format.js'
import { href } from '../location.js'
import { Card, PageHeader } from '../parts/controls.js'
import { tabOf } from '../parts/filters.js'
import { Icon } from '../parts/icon.js'
import { ClassBadge, type Fact, Facts, StateBadge } from '../parts/labels.js'
import { Await, Notice } from '../parts/states.js'
import { Text } from '../parts/text.js'

const REFRESH_MILLIS = 10_000

const DEEDS: Record<string, string> = {
  view: 'revealed the raw payload',
  correct: 'saved a correction',
  replay: 'replayed it',
  discard: 'discarded it',
  export: 'exported it',
  overwrite: 'allowed an overwrite',
  override: 'overrode the fixture gate',
}

function Steps({ steps, steps_note, record }: RecordPage): VNode {
  const failedAt = steps.findIndex(({ failed }) => failed)
  return (
    <Card title="Pipeline steps" aside={<small>{record.failed_pipeline ?? record.pipeline}</small>}>
      <ol class="steps">
        {steps.map(({ type, label, failed }, i) => (
          <li
            class={failed ? 'failed' : i < failedAt ? 'passed' : undefined}
            aria-current={failed ? 'step' : undefined}
          >
            <span class="marker">{i <= failedAt && <Icon name={failed ? 'cross' : 'check'} />}</span>
            <strong>{type}</strong>
            <span class="clipped fill">{label}</span>
            {failed && <small>Failed here</small>}
          </li>
        ))}
      </ol>
      {steps_note !== null && <footer>{sentence(steps_note)}</footer>}
    </Card>
  )
}

function AuditLine({ entry }: { entry: AuditEntry }): VNode {
  const { at, actor, action, reason, outcome, pipeline_version: version } = entry
  return (
    <li>
      <div class="line">
        <span class="fill">
          <strong>{actor}</strong> {DEEDS[action] ?? action}
        </span>
        <time dateTime={at}>{moment(at)}</time>
      </div>
      <small>{dotted(outcome, version && `pipeline ${version}`)}</small>
      {reason !== null && (
        <blockquote>
          <Text>{reason}</Text>
        </blockquote>
      )}
    </li>
  )
}

function AuditTrail({ record }: { record: RecordDetail }): VNode {
  return (
    <Card title="Audit trail">
      <ol class="audit">
        {record.audit.toReversed().map((entry) => (
          <AuditLine entry={entry} />
        ))}
        <li>
          <div class="line">
            <span class="fill">Quarantined</span>
            <time dateTime={record.failed_at}>{moment(record.failed_at)}</time>
          </div>
        </li>
      </ol>
    </Card>
  )
}

function shown(preview: Preview | null): string | null {
  return preview && `${preview.text}${preview.truncated ? '…' : ''}`
}

/** A name that is redacted would match no record, so it leads nowhere. */
function tenantLink({ tenant, state }: RecordDetail): Fact[1] {
  if (tenant === null || tenant.includes(REDACTED)) return tenant
  return (
    <a href={href('groups', { tenant, state: tabOf(state) })}>
      <Text>{tenant}</Text>
    </a>
  )
}

function coordinates({ type, ...parts }: RecordDetail['source']): Fact[] {
  const facts = Object.entries(parts).map(([key, value]): Fact => {
    const isTime = key === 'timestamp' && Number(value) > 0 && new Date(Number(value)).toJSON() !== null
    return [key[0]!.toUpperCase() + key.slice(1), isTime ? moment(Number(value)) : String(value)]
  })
  return [['Type', type], ...facts]
}

function Details({ record }: { record: RecordDetail }): VNode {
  const { target, copy } = record
  const about: Fact[] = [
    ['Tenant', tenantLink(record)],
    ['Owner', record.owner],
    ['Target', target.index],
    ['Routing', target.routing],
    ['Rescued copy', copy && `${copy.index}/${copy.id}`],
    ['Version', record.pipeline_version],
    ['Last outcome', record.outcome],
    ['Record id', record.id],
  ]
  const source: Fact[] = [
    ...coordinates(record.source),
    ['Received', moment(record.received_at)],
    ['Format', record.format],
    ['Key', shown(record.key)],
    ['Trace', record.traceparent],
  ]
  return (
    <>
      <Card title="Details">
        <Facts facts={about} />
      </Card>
      <Card title="Source">
        <Facts facts={source} />
      </Card>
      {record.headers.length > 0 && (
        <Card title="Headers">
          <Facts facts={record.headers.map(({ name, value }) => [name, shown(value) ?? 'null'])} />
        </Card>
      )}
    </>
  )
}

function hasUntriedCorrection({ state, audit }: RecordDetail): boolean {
  const latest = audit.findLast(({ action }) => action === 'correct' || action === 'replay')
  return state === 'PENDING_REVIEW' && latest?.action === 'correct'
}

function Content(page: RecordPage): VNode {
  const { record } = page
  const trail = [
    { title: 'Groups', href: href('groups') },
    { title: record.code, href: href('records', { group: record.group, state: tabOf(record.state) }) },
  ]
  const title = (
    <>
      <span class="clipped" title={record.event_id}>
        <Text>{record.event_id}</Text>
      </span>
      <StateBadge name={record.state} />
    </>
  )
  return (
    <>
      <PageHeader title={title} trail={trail}>
        <Resolve
          filter={new URLSearchParams({ id: record.id })}
          what="record"
          idle={record.state !== 'PENDING_REVIEW' && `This record is ${STATE_NAMES[record.state].toLowerCase()}`}
        />
      </PageHeader>
      <div class="split">
        <div class="stack">
          <section class="card diagnosis" data-class={record.failure_class} aria-label="Failure">
            <div class="line">
              <strong>{record.code}</strong>
              <ClassBadge name={record.failure_class} />
              <small class="clipped">{dotted(record.stage, record.tag)}</small>
            </div>
            <code>
              <Text>{record.message}</Text>
            </code>
          </section>
          {hasUntriedCorrection(record) && (
            <Notice tone="info">
              It has been corrected since that failure. Replay it to try revision {record.revision}.
            </Notice>
          )}
          <PayloadCard record={record} />
          <AuditTrail record={record} />
        </div>
        <div class="stack">
          <Steps {...page} />
          <Details record={record} />
        </div>
      </div>
    </>
  )
}

export function RecordDetails({ id }: { id: string }): VNode {
  const loaded = useApi<RecordPage>(`record?${new URLSearchParams({ id })}`, { everyMillis: REFRESH_MILLIS })
  return <Await loaded={loaded}>{(page) => <Content {...page} />}</Await>
}
