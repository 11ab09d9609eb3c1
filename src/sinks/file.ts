import { existsSync, statSync } from 'node:fs'
import type { Writable } from 'node:stream'
import { z } from 'zod'
import { highWaterMark } from '../flow/options.js'
import { customSink } from '../flow/sink.js'
import { ByteWriter } from '../record/byte-writer.js'
import { Failure } from '../record/failure.js'
import { writeJson } from '../record/json-writer.js'
import { IN_FLIGHT, type Receipt } from '../record/receipt.js'
import type { IngestRecord } from '../record/record.js'
import type { Fields } from '../record/value.js'
import { AppendFile } from '../support/append-file.js'
import { ConfigError, codeOf, FatalError } from '../support/errors.js'
import { filePath } from '../support/options.js'
import { parseOptions } from '../support/parse-options.js'

export const stdoutSinkOptions = z.strictObject({
  metadata: z.boolean().default(false).describe('Write `{"_index", "_id", "_source"}` in place of the bare document.'),
})

export const fileSinkOptions = stdoutSinkOptions.extend({
  path: filePath.describe('The file that documents are appended to, one JSON object per line.'),
})

export const fileSinkSettings = fileSinkOptions.extend({ high_water_mark: highWaterMark })
export const stdoutSinkSettings = stdoutSinkOptions.extend({ high_water_mark: highWaterMark })

function withMetadata({ index, id, routing, action, doc, receipt, slot }: IngestRecord): Fields {
  return {
    _index: index,
    _id: id ?? receipt.origin.derivedId(slot),
    _routing: routing,
    _source: action === 'delete' ? null : doc,
  }
}

/** Returns a function that gives records as JSON lines. The bytes are valid until its next call. */
export function lineEncoder(metadata: boolean): (records: IngestRecord[]) => Buffer {
  const out = new ByteWriter()
  return (records) => {
    out.length = 0
    for (const record of records) {
      const failure =
        record.action === 'delete' && !metadata
          ? new Failure(
              'REJECTED',
              'UnsupportedAction',
              'a delete has no document to write; set sink.metadata to keep it',
            )
          : writeJson(out, metadata ? withMetadata(record) : record.doc)
      if (failure === undefined) out.byte(0x0a)
      else {
        failure.stage = 'sink'
        record.receipt.quarantine(record, failure)
      }
    }
    return out.written()
  }
}

function fileKey(path: string): string | undefined {
  // A path that cannot be reached is left for the write to report.
  const stats = existsSync(path) ? statSync(path, { bigint: true, throwIfNoEntry: false }) : undefined
  return stats && `${stats.dev}:${stats.ino}`
}

/** Returns a check that throws for records read from `path`, which would feed the source for ever. */
function loopGuard(path: string): (records: IngestRecord[]) => void {
  let checked: string | undefined
  return (records) => {
    let last: Receipt | undefined
    for (const { receipt, slot } of records) {
      if (receipt === last || receipt.outcomes[slot] !== IN_FLIGHT) continue
      last = receipt
      const source = receipt.origin.coordinates(slot)
      if (source.type !== 'file' || source.path === checked) continue
      checked = source.path
      const key = fileKey(path)
      if (key !== undefined && key === fileKey(source.path))
        throw new ConfigError(`${path} is both the output and an input; write to another file`, ['sink', 'path'])
    }
  }
}

/** Enough batches to keep the source busy during an fsync. */
const BATCHES_PER_FLUSH = 8

/** Appends documents to a file, which is fsynced before they count as delivered. */
export function fileSink(options: z.input<typeof fileSinkSettings>): Writable {
  const { path, metadata, high_water_mark } = parseOptions(fileSinkSettings, options)
  const encode = lineEncoder(metadata)
  const file = new AppendFile(path)
  const refuseLoop = loopGuard(path)
  const write = (records: IngestRecord[]): Promise<void> => {
    refuseLoop(records)
    return file.append(encode(records))
  }
  return customSink(
    { name: 'the output file', write, close: () => file.close() },
    options.high_water_mark === undefined ? BATCHES_PER_FLUSH : high_water_mark,
  )
}

export function stdoutSink(options: z.input<typeof stdoutSinkSettings> = {}): Writable {
  const { metadata, high_water_mark } = parseOptions(stdoutSinkSettings, options)
  const encode = lineEncoder(metadata)
  const write = (records: IngestRecord[]): Promise<void> =>
    new Promise((resolve, reject) => {
      process.stdout.write(encode(records), (error) => {
        if (error) reject(new FatalError(`cannot write to standard output (${codeOf(error)})`))
        else resolve()
      })
    })
  return customSink({ name: 'standard output', write }, high_water_mark)
}
