import { randomBytes } from 'node:crypto'
import { finished, Readable } from 'node:stream'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { inspect } from 'node:util'
import type { z } from 'zod'
import { BATCH_BYTES, type Batch } from '../flow/batch.js'
import { type SourceSettings, sourceSettings } from '../flow/options.js'
import { Source } from '../flow/source.js'
import { type Evidence, EvidenceOrigin } from '../record/evidence.js'
import { Failure, unexpected } from '../record/failure.js'
import { parseDocument } from '../record/json-document.js'
import { jsonText } from '../record/json-writer.js'
import type { Value } from '../record/value.js'
import { ConfigError } from '../support/errors.js'
import { parseOptions } from '../support/parse-options.js'
import { readUntil } from '../support/read-until.js'

export const objectSourceSettings = sourceSettings.strict()

type Input = Iterable<unknown> | AsyncIterable<unknown>

/** An object's JSON is its evidence. One that has none, such as a cycle, is kept as Node would print it. */
interface Capture {
  readonly text: string
  readonly failure?: Failure
}

function capture(item: unknown): Capture {
  let json: string | Failure
  try {
    json = jsonText(item as Value)
  } catch (thrownByGetter) {
    json = unexpected(thrownByGetter)
  }
  return json instanceof Failure ? { text: inspect(item, { depth: 8 }), failure: json } : { text: json }
}

/** Each is captured as it comes, because a generator may fill one object again and again. */
async function* capturesOf(input: Input): AsyncGenerator<Capture> {
  for await (const item of input) yield capture(item)
}

class ObjectSource extends Source {
  private readonly run = `o${randomBytes(9).toString('base64url')}`
  private count = 0
  private readonly gathered: Capture[] = []
  private gatheredSize = 0
  private sending: Capture[] = []
  private nextSend: Promise<void> | undefined
  private readonly input: Readable
  private readonly isCaptured: boolean
  private inputError: unknown

  constructor(input: Input, settings: SourceSettings) {
    super(settings)
    this.isCaptured = !(input instanceof Readable)
    this.input = input instanceof Readable ? input : Readable.from(capturesOf(input), { highWaterMark: 500 })
    finished(this.input, { writable: false }, (error) => {
      if (!this.stopping.aborted) this.inputError ??= error
    })
  }

  protected async produce(): Promise<void> {
    try {
      for await (const items of readUntil<unknown>(this.input, this.stopping)) {
        for (const item of items) {
          const captured = this.isCaptured ? (item as Capture) : capture(item)
          this.gathered.push(captured)
          this.gatheredSize += captured.text.length
          if (this.gatheredSize >= BATCH_BYTES) await this.sendGathered()
        }
        this.nextSend ??= this.sendGathered().catch((error: Error) => void this.destroy(error))
      }
    } catch (error) {
      this.inputError ??= error
    }
    await this.sendGathered()
  }

  /** The input cannot be read twice, so its error waits until all that it gave has settled. */
  protected override async close(): Promise<void> {
    this.input.destroy()
    if (this.inputError) throw this.inputError
  }

  /** Each record gets its own copy, so the stages never change the caller's objects. */
  protected override prepare(batch: Batch): void {
    batch.isParsed = true
    batch.records = batch.records.filter((record) => {
      const { text, failure } = this.sending[record.slot]!
      const doc = failure ?? parseDocument(text)
      if (doc instanceof Failure) record.receipt.quarantine(record, Object.assign(doc, { stage: 'parse' }))
      else record.doc = doc
      return !(doc instanceof Failure)
    })
  }

  /** Objects often come one at a time, so all that come within a turn, or while there is no room, share a batch. */
  private async sendGathered(): Promise<void> {
    await nextTurn()
    // It sends after a stop too, because these have been taken from the input.
    await this.room()
    this.nextSend = undefined
    if (this.destroyed || this.gathered.length === 0) return
    this.sending = this.gathered.splice(0)
    this.gatheredSize = 0
    const receivedAt = Date.now()
    this.send(EvidenceOrigin.of(this.sending.map(({ text }) => this.evidenceOf(text, receivedAt))))
  }

  private evidenceOf(text: string, receivedAt: number): Evidence {
    const item = this.count++
    const source = { type: 'objects', item } as const
    return { id: `${this.run}-${item}`, payload: Buffer.from(text), source, format: 'json', receivedAt }
  }
}

function isIterable(input: unknown): boolean {
  return typeof input === 'object' && input !== null && (Symbol.iterator in input || Symbol.asyncIterator in input)
}

/** A source of documents from a `Readable` of objects, or from any iterable. Its records need no `parse()`. */
export function objectSource(input: Input, options: z.input<typeof objectSourceSettings> = {}): Source {
  if (!isIterable(input)) throw new ConfigError('expected a Readable of objects, a list or another iterable')
  if (input instanceof Readable && !input.readableObjectMode)
    throw new ConfigError('this stream gives bytes, not objects; read lines with fileSource or stdinSource')
  return new ObjectSource(input, parseOptions(objectSourceSettings, options))
}
