import { createHash, randomUUID } from 'node:crypto'
import { decodeMetadata, encodeMetadata } from '../../dead-letters/codec.js'
import type { StoredLetter } from '../../governance/protection.js'
import { messageSize, writeMessage } from '../../kafka/batch-writer.js'
import { FieldReader, lastHeader, MAX_HEADERS, type Message } from '../../kafka/messages.js'
import { ByteWriter } from '../../record/byte-writer.js'
import type { Header } from '../../record/origin.js'

/** The first of the added headers. Those before it are the record's own. */
const MARK = 'x-lazaret-version'
const VERSION = '1'
const MARK_HEADER: Header = [MARK, Buffer.from(VERSION)]
const METADATA = 'x-lazaret-letter'
/** On a slice of a letter that was too large for the topic: the token of that letter. */
const PART = 'x-lazaret-part'
/** On the message that follows the slices: their token, their count and the offset of the first. */
const PARTS = 'x-lazaret-parts'

function coordinate(name: 'topic' | 'partition' | 'offset'): (letter: StoredLetter) => string | undefined {
  return ({ source }) => (source.type === 'kafka' ? String(source[name]) : undefined)
}

function ownHeader(letter: StoredLetter, name: string): string | undefined {
  const value = letter.keyId === undefined ? lastHeader(letter.headers ?? [], name) : undefined
  return value?.slice(0, 512)
}

/** For people and other programs. The import reads only the metadata. */
const SUMMARY: Record<string, (letter: StoredLetter) => string | undefined> = {
  'x-error-class': ({ code }) => code,
  'x-failure-class': ({ failureClass }) => failureClass,
  'x-original-topic': coordinate('topic'),
  'x-original-partition': coordinate('partition'),
  'x-original-offset': coordinate('offset'),
  'x-partner-id': (letter) => letter.tenant ?? ownHeader(letter, 'x-partner-id') ?? '',
  'x-trace-id': (letter) =>
    ownHeader(letter, 'x-trace-id') ??
    letter.traceparent?.split('-')[1] ??
    createHash('sha256').update(letter.id).digest('hex').slice(0, 32),
  'x-exception-message': ({ message }) => message,
}

const ADDED = new Set([MARK, METADATA, PART, PARTS, ...Object.keys(SUMMARY)])

/** A record at the limit still opens with the headers that its letter adds. */
export const MAX_LETTER_HEADERS = MAX_HEADERS + ADDED.size

/** Less what a trip through a dead-letter topic added. */
function ownHeaders(headers: readonly Header[]): readonly Header[] {
  const mark = headers.findIndex(([name]) => name === MARK)
  return mark < 0 ? headers : headers.filter(([name], at) => at < mark || !ADDED.has(name))
}

/** Leaves out a header that the record already has with the same value. */
function summaryOf(letter: StoredLetter, own: readonly Header[]): Header[] {
  const headers: Header[] = []
  for (const name in SUMMARY) {
    const value = SUMMARY[name]!(letter)
    if (value !== undefined && value !== lastHeader(own, name)) headers.push([name, Buffer.from(value)])
  }
  return headers
}

export function messageOfLetter(letter: StoredLetter): Message {
  const own = ownHeaders(letter.headers ?? [])
  const headers = [...own, MARK_HEADER, ...summaryOf(letter, own)]
  headers.push([METADATA, Buffer.from(encodeMetadata(letter))])
  return { key: letter.key ?? null, value: letter.payload, headers }
}

function addedHeader({ headers }: Message, name: string): string | undefined {
  return lastHeader(headers, MARK) === VERSION ? lastHeader(headers, name) : undefined
}

/** `undefined` for anything but a whole dead letter of this version. */
export function letterOfMessage(message: Message): StoredLetter | undefined {
  const metadata = addedHeader(message, METADATA)
  const { key, value: payload, headers } = message
  return metadata === undefined ? undefined : decodeMetadata(metadata, { key, payload, headers: ownHeaders(headers) })
}

export interface Parts {
  token: string
  count: number
  firstOffset: number
}

/** Cuts a message, key and headers included, into messages of at most `size` bytes of value. */
export function sliced(message: Message, size: number): { token: string; slices: Message[] } {
  const out = new ByteWriter(messageSize(message))
  writeMessage(out, message)
  const token = randomUUID()
  const headers: Header[] = [MARK_HEADER, [PART, Buffer.from(token)]]
  const slices = Array.from({ length: Math.ceil(out.length / size) }, (_, i) => ({
    key: null,
    value: out.written().subarray(i * size, (i + 1) * size),
    headers,
  }))
  return { token, slices }
}

/** Stands for a sliced letter. It is written last, so a reader never meets one whose slices are missing. */
export function headOf({ token, count, firstOffset }: Parts, summarised?: StoredLetter): Message {
  const parts: Header = [PARTS, Buffer.from(`${token} ${count} ${firstOffset}`)]
  return { key: null, value: null, headers: [MARK_HEADER, ...(summarised ? summaryOf(summarised, []) : []), parts] }
}

export function sliceToken(message: Message): string | undefined {
  return addedHeader(message, PART)
}

export function partsOf(message: Message): Parts | undefined {
  const [, token, count, firstOffset] = /^(\S+) (\d{1,9}) (\d{1,15})$/.exec(addedHeader(message, PARTS) ?? '') ?? []
  return token === undefined ? undefined : { token, count: Number(count), firstOffset: Number(firstOffset) }
}

export function joined(slices: readonly Buffer[]): Message | undefined {
  const bytes = Buffer.concat(slices)
  const fields = new FieldReader(bytes, 0, bytes.length)
  try {
    return { key: fields.bytes(), value: fields.bytes(), headers: fields.headers(MAX_LETTER_HEADERS) }
  } catch {
    return undefined
  }
}
