import { randomBytes } from 'node:crypto'
import type { Readable } from 'node:stream'
import type { z } from 'zod'
import type { Source } from '../../flow/source.js'
import { FatalError } from '../../support/errors.js'
import { parseOptions } from '../../support/parse-options.js'
import { readUntil } from '../../support/read-until.js'
import { type Frame, FrameOrigin, START, tokenFrom } from './frame.js'
import { FramedSource, framedSettings } from './framed-source.js'
import { type FramingOptions, stdinSourceOptions } from './options.js'
import { UnreadableError } from './unreadable.js'

export const stdinSourceSettings = stdinSourceOptions.extend(framedSettings.shape)

/** Reads a stream that cannot be read twice. So it keeps no position, and a stop still sends all that it has taken. */
export class StreamSource extends FramedSource<FramingOptions> {
  private readonly token = tokenFrom(randomBytes(16))

  constructor(
    options: z.output<typeof stdinSourceSettings>,
    private readonly open: () => Readable,
  ) {
    super(options)
  }

  protected async produce(): Promise<void> {
    const framer = this.framer(this.token, START)
    const quiet = this.options.multiline?.timeout
    try {
      for await (const chunks of readUntil<Buffer>(this.open(), this.stopping, quiet)) {
        if (chunks.length === 0) await this.sendAll(await framer.idle(quiet!))
        for (const chunk of chunks) await this.sendAll(await framer.push(chunk))
      }
    } catch (error) {
      throw error instanceof UnreadableError ? new FatalError(`cannot read the input: ${error.message}`) : error
    }
    await this.sendAll(await framer.end())
  }

  private async sendAll(frames: Frame[]): Promise<void> {
    for (const frame of frames) {
      await this.room()
      if (frame.starts.length > 0 && !this.destroyed)
        this.send(new FrameOrigin(frame, this.options, this.token, undefined))
    }
  }
}

export function stdinSource(options: z.input<typeof stdinSourceSettings> = {}): Source {
  return new StreamSource(parseOptions(stdinSourceSettings, options), () => process.stdin)
}
