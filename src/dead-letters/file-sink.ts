import { existsSync } from 'node:fs'
import type { Writable } from 'node:stream'
import { z } from 'zod'
import { flowOptions } from '../flow/options.js'
import { customDeadLetters, type Destination } from '../flow/sink.js'
import { noteConfig } from '../governance/config-note.js'
import { type Protection, protectionOf } from '../governance/protection.js'
import type { DeadLetter } from '../record/dead-letter.js'
import { AppendFile } from '../support/append-file.js'
import { parseOptions } from '../support/parse-options.js'
import { EntryEncoder } from './entry.js'
import { fileDeadLetterOptions } from './options.js'
import { newSegmentPath } from './segments.js'

export const fileDeadLetterSettings = fileDeadLetterOptions.extend({
  data_dir: flowOptions.shape.data_dir,
  protection: z.custom<Protection>().optional(),
})

export class SegmentWriter implements Destination<DeadLetter> {
  readonly name = 'the dead-letter file'
  private readonly encoder = new EntryEncoder()
  private readonly options: z.output<typeof fileDeadLetterSettings>
  private readonly protection: Protection
  private file: AppendFile | undefined
  private size = 0

  constructor(options: z.input<typeof fileDeadLetterSettings>) {
    this.options = parseOptions(fileDeadLetterSettings, options)
    this.protection = this.options.protection ?? protectionOf()
    if (this.protection.redactor.hasOwnRules) noteConfig(this.options.data_dir)
  }

  async write(letters: DeadLetter[]): Promise<void> {
    const bytes = this.encoder.encode(this.protection.protect(letters))
    let kept = false
    while (!kept) {
      this.file ??= new AppendFile(newSegmentPath(this.options.data_dir), 0o600)
      const { file } = this
      try {
        await file.append(bytes)
        this.size += bytes.length
      } finally {
        // After a failure too: a reclaimed segment that is still open holds its space on a full disk.
        kept = existsSync(file.path)
        if (!kept || this.size >= this.options.segment_size) await this.close()
      }
    }
  }

  async close(): Promise<void> {
    const { file } = this
    this.file = undefined
    this.size = 0
    await file?.close()
  }
}

/** Appends dead letters to owner-only files in `data_dir`, which are fsynced before their records settle. */
export function fileDeadLetters(options: z.input<typeof fileDeadLetterSettings> = {}): Writable {
  return customDeadLetters(new SegmentWriter(options))
}
