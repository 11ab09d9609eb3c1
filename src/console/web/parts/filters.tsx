import type { VNode } from 'preact'
import { CLASS_NAMES, STATE_NAMES } from '../format.js'
import { changed, filterIn, href } from '../location.js'
import { Tabs } from './controls.js'
import { Icon } from './icon.js'
import { Empty } from './states.js'

const UNRESOLVED = 'PENDING_REVIEW,REPLAYING'
const STATES = { '': 'Unresolved', REPLAYED: STATE_NAMES.REPLAYED, DISCARDED: STATE_NAMES.DISCARDED, all: 'All' }
const PERIODS = { '': 'Any time', '1h': 'Last hour', '24h': 'Last 24 hours', '7d': 'Last 7 days' }

/** The filter as the server reads it. In the URL, no state means the unresolved ones, and `all` means any. */
export function serverFilter(query: URLSearchParams): URLSearchParams {
  const state = query.getAll('state').join() || UNRESOLVED
  return changed(filterIn(query), { state: state === 'all' ? Object.keys(STATE_NAMES).join() : state })
}

export function isNarrowed(query: URLSearchParams): boolean {
  return filterIn(query).size > 0
}

export function NoMatches({ query }: { query: URLSearchParams }): VNode {
  if ([...filterIn(query).keys()].some((key) => key !== 'group'))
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
    return (
      <select name={name} aria-label={label} value={value} onChange={apply}>
        {Object.entries({ ...options, [value]: Object.hasOwn(options, value) ? options[value] : value }).map(
          ([option, title]) => (
            <option key={option} value={option}>
              {title}
            </option>
          ),
        )}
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
      {filter.has('until') && <span class="chip">until {filter.get('until')}</span>}
      {[...filter.keys()].some((key) => key !== 'group') && (
        <a class="button quiet" href={href(page, { group: filter.get('group') })}>
          Clear
        </a>
      )}
    </search>
  )
}
