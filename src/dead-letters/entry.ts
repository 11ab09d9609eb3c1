import { z } from 'zod'
import type { StoredLetter } from '../governance/protection.js'
import { ByteWriter, Packed } from '../record/byte-writer.js'
import type { Coordinates, Header } from '../record/origin.js'
import { lazy } from '../support/lazy.js'
import { FORMAT_VERSION, letterOf, parsedOrNothing, type ReadLetter, requestedJson } from './codec.js'

const EVENT_ID = new Packed(',"eventId":')
const ID = new Packed(',"id":')
const TENANT = new Packed(',"tenant":')
const MESSAGE = new Packed(',"message":')
const OFFSET = new Packed(',"offset":')
const LINE = new Packed(',"line":')
const PAYLOAD_OPENING = ',"payload":"'
const PAYLOAD = new Packed(PAYLOAD_OPENING)

const REMEMBERED_OPENINGS = 8
/** A buffer that a burst of large records has grown past this is not kept. */
const KEPT_BYTES = 4 * 2 ** 20

type EncodedHeader = [name: string, value: string | null]

export function headersJson(headers: readonly Header[]): EncodedHeader[] {
  return headers.map(([name, value]) => [name, value?.toString('base64') ?? null])
}

export function headersOf(json: EncodedHeader[]): Header[] {
  return json.map(([name, value]) => [name, bytesOf(value)])
}

function bytesOf(base64: string | null): Buffer | null {
  return base64 === null ? null : Buffer.from(base64, 'base64')
}

function pathOf(source: Coordinates): string | undefined {
  return source.type === 'file' ? source.path : undefined
}

function opensAlike(a: StoredLetter, b: StoredLetter): boolean {
  return (
    a.code === b.code &&
    a.step === b.step &&
    a.stage === b.stage &&
    a.tag === b.tag &&
    a.failureClass === b.failureClass &&
    a.boundary === b.boundary &&
    a.failedPipeline === b.failedPipeline &&
    a.pipeline?.name === b.pipeline?.name &&
    a.pipeline?.version === b.pipeline?.version &&
    a.target.index === b.target.index &&
    a.target.action === b.target.action &&
    a.target.routing === b.target.routing &&
    a.format === b.format &&
    a.keyId === b.keyId &&
    a.receivedAt === b.receivedAt &&
    a.failedAt === b.failedAt &&
    a.source.type === b.source.type &&
    pathOf(a.source) === pathOf(b.source)
  )
}

/** The start of an entry, which neighbours share. It stops inside `source`. */
function openingOf(letter: StoredLetter): Buffer {
  const { failureClass, code, boundary, stage, tag, failedPipeline, step, pipeline, target } = letter
  const { format, keyId, receivedAt, failedAt } = letter
  const cause = { failureClass, code, boundary, stage, tag, failedPipeline, step, pipeline, target }
  const source = { type: letter.source.type, path: pathOf(letter.source) }
  const json = JSON.stringify({ v: FORMAT_VERSION, ...cause, format, keyId, receivedAt, failedAt, source })
  return Buffer.from(json.slice(0, -2))
}

/** Writes letters as JSON lines. Each line stands alone, so damage to one never reaches another. */
export class EntryEncoder {
  private out = new ByteWriter()
  private openings: { letter: StoredLetter; bytes: Buffer }[] = []

  /** The bytes are valid until the next call. */
  encode(letters: readonly StoredLetter[]): Buffer {
    if (this.out.length > KEPT_BYTES) this.out = new ByteWriter()
    this.out.length = 0
    for (const letter of letters) this.write(letter)
    this.openings = []
    return this.out.written()
  }

  private opening(letter: StoredLetter): Buffer {
    for (const known of this.openings) if (opensAlike(known.letter, letter)) return known.bytes
    const bytes = openingOf(letter)
    if (this.openings.unshift({ letter, bytes }) > REMEMBERED_OPENINGS) this.openings.pop()
    return bytes
  }

  private write(letter: StoredLetter): void {
    const { out } = this
    const { source, payload, key, headers, blob, copy, requested, traceparent } = letter
    out.raw(this.opening(letter))
    if (source.type === 'file' || source.type === 'stdin') {
      out.packed(OFFSET)
      out.ascii(`${source.offset}`)
      out.packed(LINE)
      out.ascii(`${source.line}`)
    } else this.members({ ...source, type: undefined })
    out.byte(0x7d)
    this.text(ID, letter.id)
    this.text(EVENT_ID, letter.eventId)
    if (letter.tenant !== undefined) this.text(TENANT, letter.tenant)
    this.text(MESSAGE, letter.message)
    if (key !== undefined || headers || blob || copy || requested || traceparent !== undefined) {
      const content = { key: key ? key.toString('base64') : key, headers: headers && headersJson(headers) }
      this.members({ ...content, blob, copy, requested: requested && requestedJson(requested), traceparent })
    }
    if (payload !== null) {
      out.packed(PAYLOAD)
      out.utf8(payload.toString('base64'))
      out.byte(0x22)
    }
    out.byte(0x7d)
    out.byte(0x0a)
  }

  private text(name: Packed, value: string): void {
    this.out.packed(name)
    this.out.string(value)
  }

  private members(object: object): void {
    this.out.utf8(`,${JSON.stringify(object).slice(1, -1)}`)
  }
}

const contentSchema = lazy(() =>
  z.object({
    payload: z.string().optional(),
    key: z.string().nullish(),
    headers: z.array(z.tuple([z.string(), z.string().nullable()])).optional(),
  }),
)

/** `undefined` where the line is not an entry. */
export function decodeEntry(line: string): StoredLetter | undefined {
  const json = parsedOrNothing(line)
  const { data } = contentSchema().safeParse(json)
  if (data === undefined) return undefined
  const letter: ReadLetter | undefined = letterOf(json, {
    payload: bytesOf(data.payload ?? null),
    key: data.key === undefined ? undefined : bytesOf(data.key),
    headers: data.headers && headersOf(data.headers),
  })
  if (letter === undefined || data.payload === undefined || data.key !== undefined || data.headers) return letter
  // Only as this writer lays an entry out: the payload comes last, and nothing before it is content.
  const end = line.length - PAYLOAD_OPENING.length - data.payload.length - '"}'.length
  if (line.startsWith(PAYLOAD_OPENING, end) && line.endsWith('"}') && line.indexOf('"payload"') === end + 1)
    letter.read = { metadata: `${line.slice(0, end)}}`, message: letter.message }
  return letter
}
