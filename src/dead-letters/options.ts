import { z } from 'zod'
import { byteSize } from '../support/options.js'

export const fileDeadLetterOptions = z.strictObject({
  segment_size: byteSize
    .prefault('64mb')
    .describe('A new file is started past this size, so that imported ones can be removed.'),
})
