import { LockedError } from '../governance/keyring.js'
import type { Grant } from '../listener/guard.js'
import { HttpError, readBody, sendJson } from '../listener/http.js'
import { type Exchange, Listener } from '../listener/listener.js'
import { actorName } from '../recovery/actor.js'
import type { RecoveryTelemetry } from '../recovery/monitoring/watch.js'
import type { Recovery } from '../recovery/recovery.js'
import { StaleRevisionError } from '../recovery/resolve.js'
import { NotFoundError } from '../recovery/review.js'
import type { RecoveryService } from '../recovery/service.js'
import { ForbiddenError, StoreError } from '../recovery/store/engine.js'
import { LazaretError, under } from '../support/errors.js'
import { isProbe, requireMethod } from '../telemetry/endpoints/status.js'
import { isAsset, PAGE_HEADERS, serveAsset } from './assets.js'
import type { Session } from './contract.js'
import { pageRoutes } from './pages.js'
import { replayRoutes } from './replays.js'
import type { Routes } from './request.js'
import { endsOf, objectiveOf } from './status.js'
import { Tasks } from './tasks.js'
import { LARGEST_PAYLOAD, triageRoutes } from './triage.js'

export interface ConsoleServer {
  readonly url: string
  /** Cancels its replays. Call it before the store is closed. */
  close(): Promise<void>
}

const API = '/api/'
const LARGEST_BODY = 2 * LARGEST_PAYLOAD
/** A store that has stopped answering must look like an outage, and not like a page that is still loading. */
const READ_MILLIS = 10_000

function grantsOf({ config: { recovery } }: Recovery): Grant[] {
  const named = (role: Session['role'], tokens: Record<string, string>): Grant[] =>
    Object.entries(tokens).map(([name, token]) => ({ role, name, token }))
  return [...named('operator', recovery.operators), ...named('viewer', recovery.viewers)]
}

function refusalOf(error: unknown): unknown {
  if (!(error instanceof LazaretError)) return error
  if (error instanceof StoreError) return new HttpError(503, error.message)
  if (error instanceof NotFoundError) return new HttpError(404, error.message)
  if (error instanceof StaleRevisionError) return new HttpError(409, error.message)
  return new HttpError(error instanceof ForbiddenError || error instanceof LockedError ? 403 : 422, error.message)
}

async function bodyOf({ request }: Exchange): Promise<unknown> {
  const bytes = await readBody(request, LARGEST_BODY)
  try {
    return JSON.parse(bytes.toString())
  } catch {
    throw new HttpError(400, 'the request body is not JSON')
  }
}

function inTime(answer: unknown): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const late = (): void =>
      reject(new HttpError(503, `the recovery store did not answer in ${READ_MILLIS / 1000} seconds`))
    const timer = setTimeout(late, READ_MILLIS)
    Promise.resolve(answer)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer))
  })
}

/** Serves the console, its API and the telemetry paths on `recovery.listen`. */
export async function serveConsole(
  { recovery, outages }: RecoveryService,
  telemetry: RecoveryTelemetry,
): Promise<ConsoleServer> {
  const { config, log } = recovery
  const grants = grantsOf(recovery)
  const hasTokens = grants.length > 0 || config.recovery.token !== undefined
  const tasks = new Tasks(log)
  const replays = replayRoutes(tasks)
  const reads: Routes = { ...pageRoutes, ...replays.reads, objectives: () => telemetry.slos().map(objectiveOf) }
  const acts: Routes = { ...triageRoutes, ...replays.acts }

  /** The one place that tells a viewer from an operator: whatever is not a read needs an operator. */
  async function answer(exchange: Exchange): Promise<unknown> {
    const { path, query, response, caller } = exchange
    const route = path.startsWith(API) ? path.slice(API.length) : ''
    const role = caller?.role === 'operator' ? 'operator' : 'viewer'
    const name = caller?.name ?? (hasTokens ? 'operator' : actorName())
    const gone = new AbortController()
    response.once('close', () => gone.abort())
    const call = { recovery, query, body: undefined, caller: name, signal: gone.signal }
    if (Object.hasOwn(acts, route)) {
      requireMethod(exchange, 'POST')
      if (role !== 'operator') throw new HttpError(403, 'a viewer can only read; this needs an operator token')
      return acts[route]!({ ...call, body: await bodyOf(exchange) })
    }
    if (route !== 'session' && !Object.hasOwn(reads, route)) throw new HttpError(404, 'there is no such path')
    requireMethod(exchange, 'GET')
    if (route !== 'session') return inTime(reads[route]!(call))
    const failing = [...outages].map(([task, { reason }]) => ({ task, reason }))
    return { name, role, has_tokens: hasTokens, outages: failing, ...endsOf(config) } satisfies Session
  }

  async function handle(exchange: Exchange): Promise<void> {
    if (await telemetry.handle(exchange)) return
    if (isAsset(exchange.path)) {
      requireMethod(exchange, 'GET', 'HEAD')
      return serveAsset(exchange)
    }
    try {
      sendJson(exchange.response, 200, await answer(exchange))
    } catch (error) {
      // The editor abandons a preview at each pause in typing, which is no failure.
      if (!exchange.response.destroyed) throw refusalOf(error)
    }
  }

  const isPublic = (path: string): boolean => isAsset(path) || isProbe(path)
  const rules = { options: config.recovery, grants, isPublic, servesPages: true }
  const listener = under(
    ['recovery'],
    () => new Listener({ name: 'the console', log, handle, headers: PAGE_HEADERS, ...rules }),
  )
  return {
    url: await listener.open(),
    async close(): Promise<void> {
      await Promise.all([tasks.close(), listener.close()])
    },
  }
}
