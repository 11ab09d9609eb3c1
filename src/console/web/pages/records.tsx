import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { Group, RecordsPage, RecordView } from '../../contract.js'
import { useApi } from '../api.js'
import { Resolve } from '../flows/resolve.js'
import { dotted, number, plural } from '../format.js'
import { changed, href } from '../location.js'
import { Trend } from '../parts/charts.js'
import { PageHeader } from '../parts/controls.js'
import { FilterBar, isNarrowed, NoMatches, serverFilter } from '../parts/filters.js'
import { Ago, CameBack, ClassBadge, type Fact, Facts, StateBadge, Tenants } from '../parts/labels.js'
import { Await } from '../parts/states.js'
import { Fields, Text } from '../parts/text.js'
import { useIsOperator } from '../session.js'

function GroupFacts({ group }: { group: Group }): VNode {
  const facts: Fact[] = [
    ['Last 24 hours', <Trend values={group.trend} failureClass={group.failure_class} />],
    ['Step', dotted(group.stage, group.tag) || null],
    ['Tenants', <Tenants group={group} />],
    ['Owner', group.owner],
    ['First seen', <Ago time={group.first_seen} />],
    ['Last seen', <Ago time={group.last_seen} />],
    ['Last replayed', group.last_replayed_at && <Ago time={group.last_replayed_at} />],
  ]
  return (
    <div class="card">
      <Facts facts={facts} across />
    </div>
  )
}

interface TableProps {
  records: RecordView[]
  selected: string[]
  onSelect(ids: string[]): void
}

function RecordTable({ records, selected, onSelect }: TableProps): VNode {
  const isOperator = useIsOperator()
  const pending = records.filter(({ state }) => state === 'PENDING_REVIEW').map(({ id }) => id)
  const checkbox = (label: string, ids: string[], shortcut?: string): VNode | false => {
    const checked = ids.every((id) => selected.includes(id))
    const others = selected.filter((id) => !ids.includes(id))
    const toggle = (): void => onSelect(checked ? others : [...others, ...ids])
    const input = <input type="checkbox" aria-label={label} data-key={shortcut} checked={checked} onChange={toggle} />
    return isOperator && ids.length > 0 && input
  }
  return (
    <table class="records">
      <thead>
        <tr>
          <th class="select-column">{checkbox('Select this page', pending)}</th>
          <th>Record</th>
          <th class="tenant-column">Tenant</th>
          <th class="state-column">State</th>
          <th class="time-column">Failed</th>
        </tr>
      </thead>
      <tbody>
        {records.map((record) => (
          <tr key={record.id} class={selected.includes(record.id) ? 'selected' : undefined}>
            <td class="select-column">
              {pending.includes(record.id) && checkbox(`Select ${record.event_id}`, [record.id], 'x')}
            </td>
            <td>
              <div class="line">
                <a class="row-link clipped" href={href('record', { id: record.id })}>
                  <Text>{record.event_id}</Text>
                </a>
                {record.revision > 0 && <span class="badge">Corrected</span>}
                <ClassBadge name={record.failure_class} />
                <span class="clipped muted fill">
                  <Text>{record.message}</Text>
                </span>
              </div>
              <code class="clipped faint">
                {record.preview ? <Fields>{record.preview.text}</Fields> : 'No preview'}
              </code>
            </td>
            <td class="tenant-column">
              <span class="clipped">{record.tenant === null ? '' : <Text>{record.tenant}</Text>}</span>
            </td>
            <td class="state-column">
              <StateBadge name={record.state} />
              {record.replay_count > 0 && <small class="clipped">{plural(record.replay_count, 'attempt')}</small>}
            </td>
            <td class="time-column">
              <Ago time={record.failed_at} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  )
}

export function Records({ query }: { query: URLSearchParams }): VNode {
  const filter = serverFilter(query)
  const loaded = useApi<RecordsPage>(`records?${changed(filter, { after: query.get('after') })}`)
  const [selected, setSelected] = useState<string[]>([])
  const group = loaded.data?.group
  const isWholeGroup = [...filter.keys()].sort().join() === 'group,state'
  const scope =
    selected.length > 0
      ? { filter: new URLSearchParams(selected.map((id) => ['id', id])), what: `${number(selected.length)} selected` }
      : { filter, what: isWholeGroup ? 'group' : isNarrowed(query) ? 'matching' : 'all' }
  const heading = group
    ? {
        title: [group.code, <ClassBadge name={group.failure_class} />, <CameBack group={group} />],
        summary: <Text>{group.sample.message}</Text>,
        trail: [{ title: 'Groups', href: href('groups') }],
      }
    : { title: 'Records', summary: 'Quarantined records, the newest first.' }
  return (
    <>
      <PageHeader {...heading}>
        <Resolve {...scope} idle={!loaded.data?.total} onDone={() => setSelected([])} />
      </PageHeader>
      {group && <GroupFacts group={group} />}
      <FilterBar page="records" query={query} />
      <Await loaded={loaded}>
        {({ records, next, total }) => (
          <div class="card">
            {records.length === 0 && <NoMatches query={query} />}
            {records.length > 0 && <RecordTable records={records} selected={selected} onSelect={setSelected} />}
            {total > 0 && (
              <footer>
                <span class="fill">
                  Showing {number(records.length)} of {plural(total, 'record')}
                </span>
                {query.has('after') && (
                  <a class="button" href={href('records', { after: null }, query)}>
                    Newest
                  </a>
                )}
                {next !== null && (
                  <a class="button" href={href('records', { after: next }, query)}>
                    Older
                  </a>
                )}
              </footer>
            )}
          </div>
        )}
      </Await>
    </>
  )
}
