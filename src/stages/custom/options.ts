import { z } from 'zod'
import { filePath, positive, timeLimit } from '../../support/options.js'

export const callOptions = z.strictObject({
  timeout: timeLimit.prefault('5s').describe('The deadline for one record. Past it, the record is a `TIMEOUT`.'),
  budget: timeLimit.prefault('1s').describe('How long a call may hold the thread before it returns or first awaits.'),
  concurrency: positive.default(16).describe('How many calls may be waiting at once.'),
  pause_after: positive
    .pipe(z.number().min(2))
    .default(20)
    .describe('This many records in a row that throw or time out mean an outage, and pause the source.'),
  options: z.record(z.string(), z.unknown()).default({}).describe('Settings for your code, as `context.options`.'),
})

export const customStageOptions = z.strictObject({
  module: filePath.describe('A JavaScript file whose default export is `(doc, context) => …`.'),
  name: z.string().min(1).optional().describe("Names the stage in dead letters and logs. By default, the file's name."),
  ...callOptions.shape,
})
