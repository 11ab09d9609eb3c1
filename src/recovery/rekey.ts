import { blobName, blobWriter, readBlob } from '../dead-letters/blob.js'
import type { BlobReference } from '../record/origin.js'
import { UsageError } from '../support/errors.js'
import { type Recovery, reclaimFiles } from './recovery.js'
import type { Actor } from './store/journal.js'
import { scan } from './store/records.js'
import { resealRecords } from './store/reseal.js'

async function resealBlob({ config, protection }: Recovery, blob: BlobReference): Promise<void> {
  const writer = blobWriter(config.data_dir, blobName(blob), protection)
  try {
    for await (const chunk of readBlob(config.data_dir, blob, protection)) await writer.write(chunk)
    await writer.finish()
  } catch (error) {
    await writer.discard()
    throw error
  }
}

/** Encrypts everything stored with the current key, so that earlier keys can be retired. It can be run again safely. */
export async function rekey(recovery: Recovery, actor: Actor): Promise<{ rekeyed: number; key_id: string }> {
  const { store, protection } = recovery
  if (protection.keyring === undefined) throw new UsageError('there is no key to encrypt with; set encryption.key')
  await reclaimFiles(recovery)
  let rekeyed = 0
  for await (const records of scan(store, {}, { order: 'oldest' })) {
    for (const { original } of records) if (original.blob !== undefined) await resealBlob(recovery, original.blob)
    rekeyed += await resealRecords(store, records, actor)
  }
  await store.scrub()
  return { rekeyed, key_id: protection.keyring.activeId }
}
