import type { z } from 'zod'
import { Batch } from '../../flow/batch.js'
import { ByteWriter } from '../../record/byte-writer.js'
import { Failure } from '../../record/failure.js'
import { parseJson } from '../../record/json-reader.js'
import { writeJson } from '../../record/json-writer.js'
import type { IngestRecord } from '../../record/record.js'
import type { Value } from '../../record/value.js'
import type { AvroDecoder } from '../../stages/avro/decoder.js'
import type { avroOptions } from '../../stages/avro/options.js'
import type { kafkaSinkOptions } from './options.js'

/** Chooses between a record's document and its original bytes. */
export class ValueChooser {
  private readonly out = new ByteWriter()
  private avro: AvroDecoder | undefined

  constructor(
    private readonly mode: z.output<typeof kafkaSinkOptions>['value'],
    private readonly avroSettings: z.output<typeof avroOptions> | undefined,
  ) {}

  async prepare(records: IngestRecord[], signal: AbortSignal): Promise<void> {
    if (this.mode !== 'auto' || this.avroSettings === undefined) return
    const inAvro = records.filter(({ receipt }) => receipt.origin.format === 'avro')
    if (inAvro.length === 0) return
    this.avro ??= (await import('../../stages/avro/decoder.js')).avroDecoder(this.avroSettings)
    await this.avro.prepare(new Batch(inAvro[0]!.receipt.ledger, inAvro), signal)
  }

  /** A delete is a tombstone. */
  valueOf(record: IngestRecord): Buffer | null | Failure {
    if (record.action === 'delete') return null
    const original = record.receipt.origin.bytes(record.slot)
    if (this.mode === 'original') return original
    const { out } = this
    out.length = 0
    const failure = writeJson(out, record.doc)
    if (failure !== undefined) return failure
    if (this.mode === 'auto' && original !== null) {
      // Stages leave no mark, so the original is parsed again to compare the two.
      const parsed = this.parse(record, original)
      // Its schema has gone from the registry since it was read. Taking that for a change would put JSON among Avro.
      if (parsed instanceof Failure && record.receipt.origin.format === 'avro') return parsed
      if (parsed !== undefined && !(parsed instanceof Failure) && this.isWritten(parsed)) return original
    }
    return Buffer.from(out.written())
  }

  /** Whether `out` holds the JSON of this value. */
  private isWritten(parsed: Value): boolean {
    const { out } = this
    const { length } = out
    const isSame =
      writeJson(out, parsed) === undefined && out.bytes.compare(out.bytes, 0, length, length, out.length) === 0
    out.length = length
    return isSame
  }

  private parse({ receipt: { origin }, slot }: IngestRecord, original: Buffer): Value | Failure | undefined {
    if (origin.format === 'avro') return this.avro?.decode(original, origin.headers?.(slot))
    const text = origin.text?.(slot) ?? original.toString().replace(/^\ufeff/, '')
    return origin.format === 'lines' ? { message: text } : parseJson(text)
  }
}
