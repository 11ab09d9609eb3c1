import type { VNode } from 'preact'
import type { GroupsPage } from '../../contract.js'
import { useApi } from '../api.js'
import { Resolve } from '../flows/resolve.js'
import { plural } from '../format.js'
import { filterIn } from '../location.js'
import { PageHeader } from '../parts/controls.js'
import { FilterBar, isNarrowed, NoMatches, serverFilter } from '../parts/filters.js'
import { GroupTable } from '../parts/group-table.js'
import { Await } from '../parts/states.js'

const REFRESH_MILLIS = 10_000

export function Groups({ query }: { query: URLSearchParams }): VNode {
  const filter = serverFilter(query)
  const loaded = useApi<GroupsPage>(`groups?${filter}`, { everyMillis: REFRESH_MILLIS })
  return (
    <>
      <PageHeader title="Groups" summary="Failures by cause, the largest first.">
        <Resolve filter={filter} what={isNarrowed(query) ? 'matching' : 'all'} idle={!loaded.data?.groups.length} />
      </PageHeader>
      <FilterBar page="groups" query={query} />
      <Await loaded={loaded}>
        {({ groups, more }) => (
          <div class="card">
            {groups.length > 0 ? <GroupTable groups={groups} filter={filterIn(query)} /> : <NoMatches query={query} />}
            {more && <footer>These are the largest {plural(groups.length, 'group')}. Filter to see the others.</footer>}
          </div>
        )}
      </Await>
    </>
  )
}
