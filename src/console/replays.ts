import { z } from 'zod'
import { HttpError } from '../listener/http.js'
import { type Filter, inStates } from '../recovery/filter.js'
import { dryRun, preview } from '../recovery/replay/dry-run.js'
import { gateOf } from '../recovery/replay/gate.js'
import { replay } from '../recovery/replay/replay.js'
import { countRecords } from '../recovery/store/summaries.js'
import type { Task } from './contract.js'
import { type Call, countedIn, countedRequest, draftRequest, parsed, type Routes, reasonText } from './request.js'
import { scopeOf } from './scope.js'
import type { Tasks } from './tasks.js'

const taskRequest = z.object({ id: z.string() })
const dryRunRequest = countedRequest.extend({ overwrite: z.boolean().default(false) })
const replayRequest = dryRunRequest
  .extend({
    reason: reasonText,
    override: z.boolean().default(false),
    rate: z.number().positive().optional(),
  })
  .refine(
    ({ override, reason }) => !override || reason !== undefined,
    'an override needs a reason, for the audit trail',
  )

async function about({ recovery, caller }: Call, filter: Filter): Promise<Pick<Task, 'actor' | 'scope' | 'total'>> {
  const total = await countRecords(recovery.store, inStates(filter, ['PENDING_REVIEW']))
  return { actor: caller, scope: await scopeOf(recovery, filter), total }
}

async function startDryRun(tasks: Tasks, call: Call): Promise<Task> {
  const { overwrite, ...counted } = parsed(dryRunRequest, call.body)
  const filter = countedIn(counted)
  return tasks.start({ kind: 'dry_run', ...(await about(call, filter)) }, async (signal, onProgress) => {
    // The gate quotes fixtures, and a viewer can read a task.
    const { gate, ...result } = await dryRun(call.recovery, { filter, overwrite, signal, onProgress })
    return result
  })
}

/** The replay checks the gate itself. Checking first makes a refusal the answer to the request, with no task left. */
async function startReplay(tasks: Tasks, call: Call): Promise<Task> {
  const { reason, override, overwrite, rate, ...counted } = parsed(replayRequest, call.body)
  const filter = countedIn(counted)
  const gate = await gateOf(call.recovery, filter, { signal: call.signal })
  if (!gate.open && !override) throw new HttpError(409, `replay refused: ${gate.message}`)
  const actor = { name: call.caller, reason: gate.open ? reason : undefined }
  const options = { filter, actor, overwrite, rate, override: override ? reason : undefined }
  return tasks.start({ kind: 'replay', ...(await about(call, filter)) }, (signal, onProgress) =>
    replay(call.recovery, { ...options, signal, onProgress }),
  )
}

/** The gate, dry runs and previews are acts: they run the pipeline on raw bytes, and fixtures are shown unredacted. */
export function replayRoutes(tasks: Tasks): { reads: Routes; acts: Routes } {
  return {
    reads: {
      replays: () => tasks.list('replay'),
      task: ({ query }) => tasks.find(parsed(taskRequest, Object.fromEntries(query)).id),
    },
    acts: {
      gate: ({ recovery, body, signal }) => gateOf(recovery, countedIn(parsed(countedRequest, body)), { signal }),
      preview: ({ recovery, body, signal }) => {
        const { id, payload_base64: payload } = parsed(draftRequest, body)
        return preview(recovery, id, payload, signal)
      },
      'dry-run': (call) => startDryRun(tasks, call),
      replay: (call) => startReplay(tasks, call),
      cancel: ({ body }) => tasks.cancel(parsed(taskRequest, body).id),
    },
  }
}
