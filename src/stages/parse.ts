import { isUtf8 } from 'node:buffer'
import { z } from 'zod'
import type { Batch } from '../flow/batch.js'
import { highWaterMark, maxRecordSize } from '../flow/options.js'
import { Stage } from '../flow/stage.js'
import { Failure, invalid, unexpected } from '../record/failure.js'
import { parseDocument } from '../record/json-document.js'
import type { Origin } from '../record/origin.js'
import type { IngestRecord } from '../record/record.js'
import type { Fields } from '../record/value.js'
import { parseOptions } from '../support/parse-options.js'
import type { AvroDecoder } from './avro/decoder.js'
import { avroOptions } from './avro/options.js'

function isLineSafeEncoding(name: string): boolean {
  try {
    return !new TextDecoder(name).encoding.startsWith('utf-16')
  } catch {
    return false
  }
}

/** The keys of a source's config that say how its bytes become a document. */
export const decodingOptions = z.object({
  encoding: z
    .string()
    .refine(
      isLineSafeEncoding,
      'expected an encoding such as utf-8, windows-1252 or shift_jis; convert UTF-16 with iconv',
    )
    .default('utf-8')
    .describe('The text encoding, such as `windows-1252` or `shift_jis`. Bytes that do not fit it are quarantined.'),
  max_record_size: maxRecordSize,
  avro: avroOptions.optional().describe('The schema or registry, for `format: avro`.'),
})

export const parseStageOptions = z.strictObject({ ...decodingOptions.shape, high_water_mark: highWaterMark })

/** A plain object with room inside it for the fields that a pipeline will add, which a literal does not have. */
const LineDocument = function (this: Fields, message: string): void {
  this.message = message
} as unknown as new (
  message: string,
) => Fields
LineDocument.prototype = Object.prototype

function tooLarge(size: number): Failure {
  return invalid('TooLarge', `the record is [${size}] bytes, which is over max_record_size`)
}

class ParseStage extends Stage {
  protected override needsDocuments = false
  private readonly decoder: InstanceType<typeof TextDecoder> | undefined
  private avro: AvroDecoder | undefined

  constructor(private readonly options: z.output<typeof parseStageOptions>) {
    super('parse', options.high_water_mark)
    const decoder = new TextDecoder(options.encoding, { fatal: true })
    this.decoder = decoder.encoding === 'utf-8' ? undefined : decoder
  }

  protected process(batch: Batch): void | Promise<void> {
    if (batch.isParsed) return
    if (batch.records[0]!.receipt.origin.format === 'avro') return this.parseAvro(batch)
    this.parseAll(batch)
  }

  private async parseAvro(batch: Batch): Promise<void> {
    this.avro ??= (await import('./avro/decoder.js')).avroDecoder(this.options.avro)
    await this.avro.prepare(batch, this.destroying)
    this.parseAll(batch)
  }

  private parseAll(batch: Batch): void {
    const { index } = batch.records[0]!
    this.apply(batch, this.failuresOf(batch.records))
    batch.isParsed = true
    batch.restore = (record) => {
      Object.assign(record, {
        index,
        id: undefined,
        routing: undefined,
        metadata: undefined,
        ingest: undefined,
        rescued: undefined,
      })
      this.parse(record)
    }
  }

  private failuresOf(records: readonly IngestRecord[]): (Failure | undefined)[] {
    const failures = new Array<Failure | undefined>(records.length).fill(undefined)
    for (let at = 0; at < records.length; at++) failures[at] = this.parse(records[at]!)
    return failures
  }

  private parse(record: IngestRecord): Failure | undefined {
    const { origin } = record.receipt
    const requested = origin.requested?.(record.slot)
    if (requested !== undefined) {
      record.action = requested.action
      record.index = requested.index ?? record.index
      record.id = requested.id
      record.routing = requested.routing
      record.metadata = requested.metadata && { ...requested.metadata }
    }
    let doc: Fields | Failure
    try {
      doc = record.action === 'delete' ? {} : this.documentOf(origin, record.slot)
    } catch (thrown) {
      return unexpected(thrown)
    }
    if (doc instanceof Failure) return doc
    record.doc = doc
    return undefined
  }

  private documentOf(origin: Origin, slot: number): Fields | Failure {
    let text: string | Failure | undefined = origin.text?.(slot)
    if (text === undefined) {
      const blob = origin.blob?.(slot)
      if (blob !== undefined) return tooLarge(blob.size)
      const bytes = origin.bytes(slot)
      if (bytes === null) return invalid('Tombstone', 'the record has a null value')
      if (bytes.length > this.options.max_record_size) return tooLarge(bytes.length)
      if (origin.format === 'avro') return this.avro!.decode(bytes, origin.headers?.(slot))
      text = this.textOf(bytes)
      if (text instanceof Failure) return text
      // A multi-line record reads the same whichever line ending its file has.
      if (text.includes('\r\n') && 'line' in origin.coordinates(slot)) text = text.replaceAll('\r\n', '\n')
    } else if (text.length > this.options.max_record_size) return tooLarge(text.length)
    return origin.format === 'lines' ? new LineDocument(text) : parseDocument(text)
  }

  private textOf(bytes: Buffer): string | Failure {
    if (this.decoder === undefined) {
      if (!isUtf8(bytes))
        return invalid('InvalidUtf8', 'the record is not valid UTF-8; for another encoding, set source.encoding')
      const hasMark = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf
      return bytes.toString('utf8', hasMark ? 3 : 0)
    }
    try {
      // Unless it streams, Node 20 decodes windows-1252 as Latin-1, which turns € and curly quotes into control characters.
      return this.decoder.decode(bytes, { stream: this.decoder.encoding === 'windows-1252' })
    } catch {
      return invalid('InvalidEncoding', `the record is not valid ${this.decoder.encoding}`)
    }
  }
}

/** Turns each record's bytes into a document, in the format that its source names. */
export function parse(options: z.input<typeof parseStageOptions> = {}): Stage {
  return new ParseStage(parseOptions(parseStageOptions, options))
}
