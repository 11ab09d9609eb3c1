import { randomUUID } from 'node:crypto'
import { createReadStream } from 'node:fs'
import { createInterface } from 'node:readline'
import { opensearch } from '../../scripts/services/opensearch.js'
import { LazaretError } from '../../src/support/errors.js'
import type { Bench } from '../harness/bench.js'
import type { Input } from '../harness/input.js'
import { measureServer } from '../harness/measure.js'
import { type Contender, expectCount, type Sample } from '../harness/workload.js'

const DOCUMENTS_PER_REQUEST = 5000
const WARM_UP_PASSES = 2

export interface PipelineDefinition {
  readonly processors: readonly object[]
}

export async function send(method: string, url: string, body: string | Buffer): Promise<unknown> {
  // Without the second header the server would spend CPU time on compressing its answers.
  const headers = { 'content-type': 'application/json', 'accept-encoding': 'identity' }
  const response = await fetch(url, { method, headers, body })
  if (!response.ok) throw new LazaretError(`OpenSearch answered ${response.status}: ${await response.text()}`)
  return response.json()
}

export async function bulkBodies(input: Input): Promise<Buffer[]> {
  const bodies: Buffer[] = []
  const pending: string[] = []
  const flush = (): number => bodies.push(Buffer.from(pending.splice(0).join('')))
  for await (const line of createInterface(createReadStream(input.path))) {
    pending.push(`{"index":{}}\n${input.format === 'json' ? line : JSON.stringify({ message: line })}\n`)
    if (pending.length === DOCUMENTS_PER_REQUEST) flush()
  }
  if (pending.length > 0) flush()
  return bodies
}

/** Stores `pipeline` with a final `drop`, so that indexing is left out. Resolves to the URL that runs it. */
export async function droppingUrl(address: string, pipeline: PipelineDefinition): Promise<string> {
  const id = randomUUID()
  const definition = { ...pipeline, processors: [...pipeline.processors, { drop: {} }] }
  await send('PUT', `${address}/_ingest/pipeline/${id}`, JSON.stringify(definition))
  return `${address}/bench/_bulk?pipeline=${id}&filter_path=items.*.status`
}

/** Throws unless the good records are dropped (`status` 200) or indexed (201), and the others refused. */
export async function sendAll(
  url: string,
  bodies: readonly Buffer[],
  input: Pick<Input, 'records' | 'malformed'>,
  status = 200,
): Promise<void> {
  let passed = 0
  let failed = 0
  for (const body of bodies) {
    const { items } = (await send('POST', url, body)) as { items: { index: { status: number } }[] }
    for (const { index } of items) {
      if (index.status === status) passed++
      else if (index.status >= 400) failed++
    }
  }
  expectCount('documents through the ingest node', passed, input.records - input.malformed)
  expectCount('documents refused by the ingest node', failed, input.malformed)
}

/** A warm OpenSearch node running `pipeline` with a final `drop`, so that indexing is left out. Only its CPU time counts. */
export function ingestNode(bench: Bench, input: Input, pipeline: PipelineDefinition): Contender {
  let pass: (() => Promise<void>) | undefined

  async function warmUp(address: string): Promise<() => Promise<void>> {
    const url = await droppingUrl(address, pipeline)
    const bodies = await bulkBodies(input)
    for (let count = 0; count < WARM_UP_PASSES; count++) await sendAll(url, bodies, input)
    return () => sendAll(url, bodies, input)
  }

  return {
    name: 'ingest-node',
    async run(): Promise<Sample> {
      const node = await bench.server(opensearch)
      pass ??= await warmUp(node.address)
      return { records: input.records, ...(await measureServer(node.pid!, pass)) }
    },
  }
}
