import { readBlob } from '../dead-letters/blob.js'
import { LockedError } from '../governance/keyring.js'
import type { DeadLetter } from '../record/dead-letter.js'
import { LazaretError } from '../support/errors.js'
import type { Filter } from './filter.js'
import type { Recovery } from './recovery.js'
import { findRecord } from './review.js'
import { type Actor, audit } from './store/journal.js'
import { copyOf, currentLetter, type StoredRecord, scan } from './store/records.js'
import { isoTime, tryOpen } from './views.js'

/** A record's exact bytes. The view is audited before any of them is read. */
export async function revealPayload(
  recovery: Recovery,
  id: string,
  actor: Actor,
  { original = false }: { original?: boolean } = {},
): Promise<{ size: number; chunks: AsyncIterable<Buffer> | Buffer[] }> {
  const { config, store, protection } = recovery
  const record = await findRecord(recovery, id)
  const { payload, blob } = original ? protection.open(record.original) : currentLetter(record, protection)
  await audit(
    store,
    actor,
    'view',
    [record.id],
    original || record.revision === 0 ? 'original' : `revision ${record.revision}`,
  )
  if (blob !== undefined) return { size: blob.size, chunks: readBlob(config.data_dir, blob, protection) }
  return { size: payload?.length ?? 0, chunks: payload === null ? [] : [payload] }
}

function base64(bytes: Buffer | null | undefined): string | null | undefined {
  return bytes ? bytes.toString('base64') : bytes
}

function exported(record: StoredRecord, current: DeadLetter, original: DeadLetter): Record<string, unknown> {
  return {
    id: record.id,
    event_id: original.eventId,
    state: record.state,
    failure_class: current.failureClass,
    replay_count: record.replay_count,
    group: record.group_id,
    tenant: original.tenant ?? null,
    boundary: current.boundary,
    code: current.code,
    message: current.message,
    stage: current.stage ?? null,
    tag: current.tag ?? null,
    pipeline: current.pipeline?.name ?? null,
    pipeline_version: current.pipeline?.version ?? null,
    source: original.source,
    format: original.format,
    target: original.target,
    copy: copyOf(record),
    received_at: isoTime(original.receivedAt),
    failed_at: isoTime(record.failed_at),
    revision: record.revision,
    key_base64: base64(original.key),
    headers: original.headers?.map(([name, value]) => ({ name, value_base64: base64(value) })),
    correction_base64: record.revision > 0 ? base64(current.payload) : undefined,
  }
}

async function* base64Of(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let rest: Buffer = Buffer.alloc(0)
  for await (const chunk of chunks) {
    const bytes = Buffer.concat([rest, chunk])
    const whole = bytes.length - (bytes.length % 3)
    yield bytes.toString('base64', 0, whole)
    rest = bytes.subarray(whole)
  }
  yield rest.toString('base64')
}

/** Reading a blob through once keeps a damaged one from cutting a line short. */
async function faultIn(chunks: AsyncIterable<Buffer>): Promise<LazaretError | undefined> {
  try {
    for await (const _ of chunks);
    return undefined
  } catch (error) {
    if (error instanceof LazaretError) return error
    throw error
  }
}

/**
 * JSON lines with the original bytes, in pieces, each page audited before it is given. A record that cannot be read
 * does not hold up the rest: the export throws once they are done.
 */
export async function* exportRecords(recovery: Recovery, filter: Filter, actor: Actor): AsyncGenerator<string> {
  const { config, store, protection } = recovery
  let firstFault: LazaretError | undefined
  let faults = 0
  for await (const records of scan(store, filter, { order: 'oldest' })) {
    const readable: { record: StoredRecord; current: DeadLetter }[] = []
    for (const record of records) {
      const current = tryOpen(record, protection)
      const { blob } = record.original
      const fault =
        current instanceof LockedError ? current : blob && (await faultIn(readBlob(config.data_dir, blob, protection)))
      if (fault === undefined) readable.push({ record, current: current as DeadLetter })
      else faults++
      firstFault ??= fault
    }
    const ids = readable.map(({ record }) => record.id)
    await audit(store, actor, 'export', ids, 'exported')
    let text = ''
    for (const { record, current } of readable) {
      const original = record.revision > 0 ? protection.open(record.original) : current
      text += `${JSON.stringify(exported(record, current, original)).slice(0, -1)},"payload_base64":`
      if (original.blob === undefined)
        text += original.payload === null ? 'null}\n' : `"${base64(original.payload)}"}\n`
      else {
        yield `${text}"`
        yield* base64Of(readBlob(config.data_dir, original.blob, protection))
        text = '"}\n'
      }
    }
    yield text
  }
  if (firstFault !== undefined) throw new LazaretError(`${faults} records were not exported: ${firstFault.message}`)
}
