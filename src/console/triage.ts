import { z } from 'zod'
import { HttpError } from '../listener/http.js'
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

/** Records that have failed since the operator saw the count are left alone. */
async function discard(call: Call): Promise<{ discarded: number }> {
  const request = parsed(discardRequest, call.body)
  const filter = filterIn(request.filter)
  const until = filter.ids ? filter.until : Math.min(request.counted_at, filter.until ?? Number.POSITIVE_INFINITY)
  return { discarded: await discardRecords(call.recovery, { ...filter, until }, actorOf(call, request.reason)) }
}

export const triageRoutes: Routes = { reveal, correct, discard }
