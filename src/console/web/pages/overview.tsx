import type { ComponentChildren, VNode } from 'preact'
import type { Objective, OverviewPage, Range, Stats } from '../../contract.js'
import { useApi } from '../api.js'
import { age, moment, number, plural } from '../format.js'
import { href } from '../location.js'
import { FailureChart } from '../parts/charts.js'
import { Card, PageHeader, Tabs } from '../parts/controls.js'
import { GroupTable } from '../parts/group-table.js'
import { Icon } from '../parts/icon.js'
import { Await, Empty, Problem } from '../parts/states.js'

const RANGES: Range[] = ['1h', '24h', '7d', '30d']
const REFRESH_MILLIS = 5000

function Tile({
  title,
  value,
  to,
  children,
}: Record<'title' | 'value' | 'to', string> & { children: ComponentChildren }): VNode {
  return (
    <a class="card tile" href={to}>
      <h2>{title}</h2>
      <strong>{value}</strong>
      <small>{children}</small>
    </a>
  )
}

function Tiles({ stats }: { stats: Stats }): VNode {
  const { backlog, by_state, groups, oldest_unreplayed_at: oldest } = stats
  return (
    <div class="tiles">
      <Tile title="Backlog" value={number(backlog)} to={href('records')}>
        {by_state.REPLAYING > 0 ? `${number(by_state.REPLAYING)} being replayed now` : 'records waiting for review'}
      </Tile>
      <Tile title="Causes" value={number(groups)} to={href('groups')}>
        with pending records
      </Tile>
      <Tile title="Oldest unreplayed" value={oldest === null ? 'None' : age(oldest)} to={href('records')}>
        {oldest === null ? 'nothing is waiting' : `failed ${moment(oldest)}`}
      </Tile>
      <Tile title="Replayed" value={number(by_state.REPLAYED)} to={href('records', { state: 'REPLAYED' })}>
        and {number(by_state.DISCARDED)} discarded
      </Tile>
    </div>
  )
}

function Objectives(): VNode {
  const { data: objectives = [], error } = useApi<Objective[]>('objectives', { everyMillis: REFRESH_MILLIS })
  const breaches = objectives.filter(({ breached }) => breached).length
  const verdict = objectives.length > 0 && (
    <span class={`badge ${breaches > 0 ? 'bad' : 'good'}`}>
      {breaches > 0 ? `${breaches} breached` : `${objectives.length} met`}
    </span>
  )
  return (
    <Card title="Recovery service levels" aside={verdict}>
      <ul class="objectives">
        {objectives.map(({ name, breached, detail }) => (
          <li key={name} class={breached ? 'bad' : 'good'}>
            <Icon name={breached ? 'alert' : 'good'} />
            <div>
              <strong>{name}</strong>
              <p>{detail}</p>
            </div>
            <small>{breached ? 'Breached' : 'Met'}</small>
          </li>
        ))}
      </ul>
      <Problem error={error} />
      <footer>Quarantine rate, latency and pauses are not shown here. Each run reports its own at /slo.</footer>
    </Card>
  )
}

export function Overview({ query }: { query: URLSearchParams }): VNode {
  const range = RANGES.find((name) => name === query.get('range')) ?? '24h'
  const loaded = useApi<OverviewPage>(`overview?range=${range}`, { everyMillis: REFRESH_MILLIS })
  const tabs = RANGES.map((name) => ({ title: name, href: href('', { range: name }), current: name === range }))
  return (
    <>
      <PageHeader title="Overview" summary="What is in quarantine, since when, and why.">
        <Tabs label="Period" tabs={tabs} />
      </PageHeader>
      <Await loaded={loaded}>
        {({ stats, timeline, groups }) => (
          <>
            <Tiles stats={stats} />
            <div class="split">
              <Card title="Failures by class">
                <FailureChart timeline={timeline} />
              </Card>
              <Objectives />
            </div>
            <Card
              title="Largest causes"
              aside={stats.groups > 0 && <a href={href('groups')}>See {plural(stats.groups, 'group')}</a>}
            >
              {groups.length > 0 ? (
                <GroupTable groups={groups} />
              ) : (
                <Empty icon="good" tone="good" title="Nothing is waiting for review">
                  <p>A record that fails appears here within seconds, grouped by its cause.</p>
                </Empty>
              )}
            </Card>
          </>
        )}
      </Await>
    </>
  )
}
