import { z } from 'zod'
import { pipelineVersion } from '../recovery/pipeline-version.js'
import { revealPayload } from '../recovery/raw.js'
import { correctRecord, discard as discardRecords } from '../recovery/resolve.js'
import type { Actor } from '../recovery/store/journal.js'
import type { RawPayload } from './contract.js'
import {
  type Call,
  countedIn,
  countedRequest,
  draftRequest,
  parsed,
  type Routes,
  reasonText,
  recordId,
} from './request.js'

/** A browser's text box is no place for more. The command line has no such limit. */
export const LARGEST_PAYLOAD = 2 ** 20

const revealRequest = z.strictObject({ id: recordId, reason: reasonText, original: z.boolean().default(false) })
const correctRequest = draftRequest.extend({ reason: reasonText, revision: z.int() })
const discardRequest = countedRequest.extend({ reason: reasonText })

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
  return correctRecord(call.recovery, id, payload, actorOf(call, reason), revision)
}

async function discard(call: Call): Promise<{ discarded: number }> {
  const request = parsed(discardRequest, call.body)
  return { discarded: await discardRecords(call.recovery, countedIn(request), actorOf(call, request.reason)) }
}

export const triageRoutes: Routes = { reveal, correct, discard }
