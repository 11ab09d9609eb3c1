import { randomBytes } from 'node:crypto'
import { Readable } from 'node:stream'
import { inspect } from 'node:util'
import type { z } from 'zod'
import { BATCH_BYTES, type Batch } from '../flow/batch.js'
import { type SourceSettings, sourceSettings } from '../flow/options.js'
import { Source } from '../flow/source.js'
import { type Evidence, EvidenceOrigin } from '../record/evidence.js'
import { Failure } from '../record/failure.js'
import { parseDocument } from '../record/json-document.js'
import { jsonText } from '../record/json-writer.js'
import type { Value } from '../record/value.js'
import { parseOptions } from '../support/options.js'
import { readUntil } from '../support/read-until.js'

/** An object's JSON is its evidence. One that has none, such as a cycle, is kept as Node would print it. */
function evidenceText(item: unknown): string {
  const text = jsonText(item as Value)
  return text instanceof Failure ? inspect(item, { depth: 8 }) : text
}

class ObjectSource extends Source {
  private readonly run = `o${randomBytes(9).toString('base64url')}`
  private count = 0

  constructor(
    private readonly input: Readable,
    settings: SourceSettings,
  ) {
    super(settings)
  }

  protected async produce(): Promise<void> {
    let records: Evidence[] = []
    let size = 0
    for await (const items of readUntil<unknown>(this.input, this.stopping)) {
      for (const [i, item] of items.entries()) {
        const payload = Buffer.from(evidenceText(item))
        const source = { type: 'objects', item: this.count++ } as const
        records.push({ id: `${this.run}-${source.item}`, payload, source, format: 'json', receivedAt: Date.now() })
        size += payload.length
        if (size < BATCH_BYTES && i < items.length - 1) continue
        await this.room()
        if (this.destroyed) return
        this.send(EvidenceOrigin.of(records))
        ;[records, size] = [[], 0]
      }
    }
  }

  /** Each record gets its own copy, so the stages never change the caller's objects. */
  protected override prepare(batch: Batch): void {
    batch.isParsed = true
    batch.records = batch.records.filter((record) => {
      const doc = parseDocument(record.receipt.origin.bytes(record.slot)!.toString())
      if (doc instanceof Failure) record.receipt.quarantine(record, Object.assign(doc, { stage: 'parse' }))
      else record.doc = doc
      return !(doc instanceof Failure)
    })
  }
}

/** A source of documents from a `Readable` of objects, or from any iterable. Its records need no `parse()`. */
export function objectSource(
  input: Iterable<unknown> | AsyncIterable<unknown>,
  options: z.input<typeof sourceSettings> = {},
): Source {
  const stream = input instanceof Readable ? input : Readable.from(input, { highWaterMark: 500 })
  return new ObjectSource(stream, parseOptions(sourceSettings.strict(), options))
}
