import type { VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import type { Session } from '../contract.js'
import { signOut, useApi } from './api.js'
import { sentence } from './format.js'
import { SHORTCUTS } from './keyboard.js'
import { href, type Place, usePlace } from './location.js'
import { Groups } from './pages/groups.js'
import { Overview } from './pages/overview.js'
import { RecordDetails } from './pages/record.js'
import { Records } from './pages/records.js'
import { Replays } from './pages/replays.js'
import { SignIn } from './pages/sign-in.js'
import { Dialog } from './parts/dialog.js'
import { Icon, type IconName } from './parts/icon.js'
import { Await, Empty, Notice } from './parts/states.js'
import { SessionContext } from './session.js'
import { switchTheme } from './theme.js'

const SESSION_MILLIS = 5000

const SECTIONS: { page: string; title: string; icon: IconName; keys: string }[] = [
  { page: '', title: 'Overview', icon: 'pulse', keys: 'g o' },
  { page: 'groups', title: 'Groups', icon: 'layers', keys: 'g g' },
  { page: 'records', title: 'Records', icon: 'list', keys: 'g r' },
  { page: 'replays', title: 'Replays', icon: 'replay', keys: 'g p' },
]

function Page({ page, query }: Place): VNode {
  if (page === '') return <Overview query={query} />
  if (page === 'groups') return <Groups query={query} />
  if (page === 'records') return <Records key={query.toString()} query={query} />
  if (page === 'record') return <RecordDetails key={query.get('id')} id={query.get('id') ?? ''} />
  if (page === 'replays') return <Replays />
  return (
    <Empty icon="search" title="There is no such page">
      <a href={href('')}>Go to the overview</a>
    </Empty>
  )
}

function Shortcuts({ onClose }: { onClose(): void }): VNode {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl class="shortcuts">
        {SHORTCUTS.map(([keys, does]) => (
          <div key={keys}>
            <dt>{does}</dt>
            <dd>
              {keys.split(' ').map((key) => (
                <kbd>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  )
}

function Shell({ session }: { session: Session }): VNode {
  const place = usePlace()
  const [showsShortcuts, setShowsShortcuts] = useState(false)
  const section = SECTIONS.find(({ page }) => page === (place.page === 'record' ? 'records' : place.page))
  useEffect(() => {
    document.title = `${section?.title ?? 'Not found'} · lazaret`
    scrollTo(0, 0)
    document.querySelector('main')?.focus({ preventScroll: true })
  }, [place.page, place.query.get('after')])
  return (
    <div class="shell">
      <aside class="sidebar">
        <a class="brand" href={href('')}>
          <img src="icon.svg" alt="" width="26" height="26" />
          lazaret
        </a>
        <dl class="route">
          <dt>From</dt>
          <dd title={session.source}>{session.source}</dd>
          <dt>To</dt>
          <dd title={session.sink}>{session.sink}</dd>
        </dl>
        <nav aria-label="Sections">
          {SECTIONS.map(({ page, title, icon, keys }) => (
            <a key={page} href={href(page)} data-key={keys} aria-current={page === section?.page ? 'page' : undefined}>
              <Icon name={icon} />
              {title}
            </a>
          ))}
        </nav>
        <div class="tools">
          <button type="button" data-key="?" onClick={() => setShowsShortcuts(true)}>
            <Icon name="keyboard" /> Shortcuts
          </button>
          <button type="button" onClick={switchTheme}>
            <Icon name="contrast" /> Switch theme
          </button>
          {session.has_tokens && (
            <button type="button" onClick={signOut}>
              <Icon name="exit" /> Sign out
            </button>
          )}
        </div>
        <div class="user">
          <span class="avatar">{[...session.name][0]}</span>
          <span>
            <strong>{session.name}</strong>
            {session.role === 'operator' ? 'Operator' : 'Viewer, read only'}
          </span>
        </div>
      </aside>
      <main tabIndex={-1}>
        {session.outages
          .filter(({ task }) => task === 'import')
          .map(({ reason }) => (
            <Notice tone="warning">
              New failures are not being imported, so they do not show here yet. {sentence(reason)}
            </Notice>
          ))}
        <Page {...place} />
      </main>
      {showsShortcuts && <Shortcuts onClose={() => setShowsShortcuts(false)} />}
    </div>
  )
}

export function App(): VNode {
  const session = useApi<Session>('session', { everyMillis: SESSION_MILLIS })
  if (session.error?.status === 401) return <SignIn />
  if (session.data === undefined) return <Await loaded={session}>{() => null}</Await>
  return (
    <SessionContext.Provider value={session.data}>
      <Shell session={session.data} />
    </SessionContext.Provider>
  )
}
