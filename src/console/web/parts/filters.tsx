import type { VNode } from 'preact'
import type { State } from '../../contract.js'
import { CLASS_NAMES, moment, STATE_NAMES } from '../format.js'
import { changed, filterIn, href } from '../location.js'
import { Tabs } from './controls.js'
import { Icon } from './icon.js'
import { Empty } from './states.js'

const UNRESOLVED = 'PENDING_REVIEW,REPLAYING'
const STATES = { '': 'Unresolved', REPLAYED: STATE_NAMES.REPLAYED, DISCARDED: STATE_NAMES.DISCARDED, all: 'All' }
const PERIODS = { '': 'Any time', '1h': 'Last hour', '24h': 'Last 24 hours', '7d': 'Last 7 days' }

/** A bar of the chart leads here with ISO times. Other values are shown as they were typed. */
function readable(value: string): string {
  return new Date(value).toJSON() === value ? moment(value) : value
}

/** The filter as the server reads it. In the URL, no state means the unresolved ones, and `all` means any. */
export function serverFilter(query: URLSearchParams): URLSearchParams {
  const state = query.getAll('state').join() || UNRESOLVED
  return changed(filterIn(query), { state: state === 'all' ? Object.keys(STATE_NAMES).join() : state })
}

/** The `state` of the tab that lists a record in this state. */
export function tabOf(state: State): string {
  return Object.hasOwn(STATES, state) ? state : ''
}

export function isNarrowed(query: URLSearchParams): boolean {
  return filterIn(query).size > 0
}

function narrowsWithinGroup(query: URLSearchParams): boolean {
  return isNarrowed(changed(query, { group: null }))
}

export function NoMatches({ query }: { query: URLSearchParams }): VNode {
  if (narrowsWithinGroup(query))
    return (
      <Empty icon="search" title="No records match">
        <p>Tenants and event ids must match in full. Try a wider filter.</p>
      </Empty>
    )
  return (
    <Empty icon="good" tone="good" title="Nothing is waiting for review">
      <p>Records that were replayed or discarded are under their own tabs.</p>
    </Empty>
  )
}

export function FilterBar({ page, query }: { page: string; query: URLSearchParams }): VNode {
  const filter = filterIn(query)
  const to = (changes: Record<string, string>): string => href(page, changes, filter)
  const apply = (event: Event): void => {
    const { name, value } = event.currentTarget as HTMLInputElement
    location.hash = to({ [name]: value.trim(), ...(name === 'since' && { until: '' }) })
  }
  const select = (name: string, label: string, options: Record<string, string>): VNode => {
    const value = filter.get(name) ?? ''
    const offered = Object.hasOwn(options, value) ? options : { ...options, [value]: readable(value) }
    return (
      <select name={name} aria-label={label} value={value} onChange={apply}>
        {Object.entries(offered).map(([option, title]) => (
          <option key={option} value={option}>
            {title}
          </option>
        ))}
      </select>
    )
  }
  const search = (name: string, label: string, shortcut?: string): VNode => (
    <label class="search" key={`${name} ${filter.get(name)}`}>
      <Icon name="search" />
      <input
        type="text"
        name={name}
        aria-label={label}
        placeholder={label}
        data-key={shortcut}
        autocomplete="off"
        defaultValue={filter.get(name) ?? ''}
        onChange={apply}
      />
    </label>
  )
  const tabs = Object.entries(STATES).map(([state, title]) => ({
    title,
    href: to({ state }),
    current: state === (filter.get('state') ?? ''),
  }))
  return (
    <search class="filters">
      <Tabs label="State" tabs={tabs} />
      {search('tenant', 'Tenant', '/')}
      {search('event_id', 'Event id')}
      {!filter.has('group') && select('class', 'Class', { '': 'Any class', ...CLASS_NAMES })}
      {select('since', 'Failed since', PERIODS)}
      {filter.has('until') && <span class="chip">until {readable(filter.get('until')!)}</span>}
      {narrowsWithinGroup(query) && (
        <a class="button quiet" href={href(page, { group: filter.get('group') })}>
          Clear
        </a>
      )}
    </search>
  )
}
