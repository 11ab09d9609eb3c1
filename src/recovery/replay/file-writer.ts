import { createHash } from 'node:crypto'
import { createReadStream } from 'node:fs'
import { stat } from 'node:fs/promises'
import { buffer } from 'node:stream/consumers'
import type { Destination } from '../../flow/sink.js'
import { IN_FLIGHT } from '../../record/receipt.js'
import type { IngestRecord } from '../../record/record.js'
import { lineEncoder } from '../../sinks/file.js'
import { AppendFile } from '../../support/append-file.js'
import { orphanedNotes, saveNotes } from '../store/notes.js'
import type { Store } from '../store/store.js'
import type { Attempt } from './attempt.js'

/** One append, as it was about to be made. */
interface Append {
  offset: number
  length: number
  /** Digests of its first line, and of all of it. */
  head: string
  whole: string
  records: string[]
}

const PREFIX = 'file '
const NEWLINE = 0x0a
/** Node appends up to this much in one system call, which neither a kill nor another process can split. */
const APPEND_BYTES = 512 * 1024
/** What other writers may have appended between the note and its append. */
const SLACK_BYTES = 16 * 2 ** 20

function digest(bytes: Buffer): string {
  return createHash('sha256').update(bytes).digest('base64url')
}

function headOf(lines: Buffer): string {
  return digest(lines.subarray(0, lines.indexOf(NEWLINE)))
}

function nameOf({ record }: Attempt): string {
  return `${record.seq}.${record.revision}`
}

/** Appends to the output file, noting each append first, so that a replay after a kill can see which ones were made. */
export class FileWriter implements Destination<IngestRecord> {
  readonly name = 'the output file'
  private readonly file: AppendFile
  private readonly encode: (records: IngestRecord[]) => Buffer
  private readonly appended = new WeakSet<Attempt>()
  private readonly ownNotes = new Map<string, Attempt[]>()
  private readonly checkedNotes = new Set<string>()
  private readonly leftByOthers = new Set<string>()
  private appends = 0
  private writing: Promise<void> | undefined

  constructor(
    { path, metadata }: { path: string; metadata: boolean },
    private readonly store: Store,
    private readonly holder: string,
    private readonly attemptOf: (record: IngestRecord) => Attempt,
  ) {
    this.file = new AppendFile(path)
    this.encode = lineEncoder(metadata)
  }

  write(records: IngestRecord[]): Promise<void> {
    this.writing = this.writeAll(records)
    return this.writing
  }

  /** No append may follow, because the records are about to be given back for another replay to take. */
  async close(): Promise<void> {
    await this.writing?.catch(() => {})
    await this.file.close()
  }

  private async writeAll(given: IngestRecord[]): Promise<void> {
    const wasCutShort = (record: IngestRecord): boolean =>
      ['interrupted', 'cancelled'].includes(this.attemptOf(record).record.outcome ?? '')
    if (given.some(wasCutShort)) await this.checkNotes()
    const unwritten = given.filter((record) => {
      const attempt = this.attemptOf(record)
      if (this.leftByOthers.size > 0 && this.leftByOthers.has(nameOf(attempt))) attempt.ruling = 'already there'
      return attempt.ruling === undefined && !this.appended.has(attempt)
    })
    let lines = this.encode(unwritten)
    const attempts = unwritten.filter(({ receipt, slot }) => receipt.outcomes[slot] === IN_FLIGHT).map(this.attemptOf)
    while (lines.length > 0) {
      let [end, count] = [0, 0]
      for (let next = lines.indexOf(NEWLINE) + 1; next > 0 && (next <= APPEND_BYTES || count === 0); count++)
        [end, next] = [next, lines.indexOf(NEWLINE, next) + 1]
      await this.append(lines.subarray(0, end), attempts.splice(0, count))
      lines = lines.subarray(end)
    }
  }

  private async append(lines: Buffer, attempts: Attempt[]): Promise<void> {
    const name = `${PREFIX}${this.holder} ${this.appends++}`
    const [head, whole, records] = [headOf(lines), digest(lines), attempts.map(nameOf)]
    const note: Append = { offset: await this.size(), length: lines.length, head, whole, records }
    const obsolete = [...this.ownNotes].flatMap(([old, some]) => (some.every((one) => one.isFinished) ? [old] : []))
    await saveNotes(this.store, new Map([[name, JSON.stringify(note)]]), obsolete)
    for (const old of obsolete) this.ownNotes.delete(old)
    this.ownNotes.set(name, attempts)
    await this.file.append(lines)
    for (const attempt of attempts) this.appended.add(attempt)
  }

  /** The note of an append that was never made is removed first, or the lines written now could pass for it. */
  private async checkNotes(): Promise<void> {
    const unmade: string[] = []
    for (const { name, note } of await orphanedNotes(this.store, PREFIX)) {
      if (this.checkedNotes.has(name)) continue
      const append: Append = JSON.parse(note)
      if (await this.holds(append)) {
        for (const record of append.records) this.leftByOthers.add(record)
        this.checkedNotes.add(name)
      } else unmade.push(name)
    }
    await saveNotes(this.store, new Map(), unmade)
  }

  private async holds({ offset, length, head, whole }: Append): Promise<boolean> {
    if ((await this.size()) < offset + length) return false
    let rest = await buffer(createReadStream(this.file.path, { start: offset, end: offset + length + SLACK_BYTES }))
    for (; rest.length >= length && rest.includes(NEWLINE); rest = rest.subarray(rest.indexOf(NEWLINE) + 1))
      if (headOf(rest) === head && digest(rest.subarray(0, length)) === whole) return true
    return false
  }

  private async size(): Promise<number> {
    return (await stat(this.file.path).catch(() => undefined))?.size ?? 0
  }
}
