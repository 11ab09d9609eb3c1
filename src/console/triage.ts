import { z } from 'zod'
import { HttpError } from '../listener/http.js'
import type { Filter } from '../recovery/filter.js'
import { pipelineVersion } from '../recovery/pipeline-version.js'
import { revealPayload } from '../recovery/raw.js'
import { correctRecord, discard as discardRecords } from '../recovery/resolve.js'
import { findRecord } from '../recovery/review.js'
import type { Actor } from '../recovery/store/journal.js'
import type { RawPayload } from './contract.js'
import { type Call, filterIn, parsed, type Routes } from './request.js'

/** A browser's text box is no place for more. The command line has no such limit. */
export const LARGEST_PAYLOAD = 2 ** 20

export const reasonText = z
  .string()
  .trim()
  .max(2000, 'keep it under 2000 characters')
  .transform((text) => text || undefined)
  .optional()

const id = z.string().min(1)

export const draftRequest = z.strictObject({
  id,
  payload_base64: z.base64().transform((text) => Buffer.from(text, 'base64')),
})

const revealRequest = z.strictObject({ id, reason: reasonText, original: z.boolean().default(false) })
const correctRequest = draftRequest.extend({ reason: reasonText, revision: z.int() })
const discardRequest = z.strictObject({ filter: z.string(), reason: reasonText, counted_at: z.int() })

function actorOf({ recovery, caller }: Call, reason: string | undefined): Actor {
  return { name: caller, reason, pipelineVersion: pipelineVersion(recovery) }
}

async function reveal(call: Call): Promise<RawPayload> {
  const { id, reason, original } = parsed(revealRequest, call.body)
  const { size, chunks } = await revealPayload(call.recovery, id, actorOf(call, reason), { original })
  const read: Buffer[] = []
  let length = 0
  for await (const chunk of chunks) {
    read.push(chunk)
    length += chunk.length
    if (length >= LARGEST_PAYLOAD) break
  }
  return { base64: Buffer.concat(read).toString('base64', 0, LARGEST_PAYLOAD), size, truncated: size > LARGEST_PAYLOAD }
}

async function correct(call: Call): Promise<{ revision: number }> {
  const { id, payload_base64: payload, reason, revision } = parsed(correctRequest, call.body)
  if ((await findRecord(call.recovery, id)).revision !== revision)
    throw new HttpError(409, 'someone has corrected this record since you opened it; look at their revision first')
  return correctRecord(call.recovery, id, payload, actorOf(call, reason))
}

/** Leaves out the records that have failed since the operator saw the count. */
export function asCounted(filter: Filter, countedAt: number | undefined): Filter {
  if (filter.ids !== undefined || countedAt === undefined) return filter
  return { ...filter, until: Math.min(countedAt, filter.until ?? Number.POSITIVE_INFINITY) }
}

async function discard(call: Call): Promise<{ discarded: number }> {
  const request = parsed(discardRequest, call.body)
  const filter = asCounted(filterIn(request.filter), request.counted_at)
  return { discarded: await discardRecords(call.recovery, filter, actorOf(call, request.reason)) }
}

export const triageRoutes: Routes = { reveal, correct, discard }
