import { z } from 'zod'
import { blobWriter } from '../../dead-letters/blob.js'
import { type SourceSettings, sourceSettings } from '../../flow/options.js'
import { Source } from '../../flow/source.js'
import type { Protection } from '../../governance/protection.js'
import type { Position } from './frame.js'
import { type Framer, LineFramer } from './lines.js'
import { MultilineFramer } from './multiline.js'
import type { FramingOptions } from './options.js'
import type { Spill } from './unfinished.js'

export const framedSettings = sourceSettings.extend({ protection: z.custom<Protection>().optional() })

/** A source whose input is a stream of bytes with a record on each line. */
export abstract class FramedSource<Options extends FramingOptions> extends Source {
  constructor(protected readonly options: Options & SourceSettings & { protection?: Protection }) {
    super(options)
  }

  protected framer(token: string, start: Position): Framer {
    const { max_record_size, multiline, data_dir, protection } = this.options
    const spill: Spill = {
      limit: max_record_size,
      open: (offset) => blobWriter(data_dir, `${token}-${offset}`, protection),
      persist: (write) => this.ledger.health.persist('the blob folder', this.destroying, write),
    }
    const lines = new LineFramer(start, spill)
    return multiline === undefined ? lines : new MultilineFramer(lines, multiline, spill)
  }
}
