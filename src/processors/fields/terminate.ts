import { z } from 'zod'
import { defineProcessor, TERMINATE } from '../../pipeline/processor.js'

export const terminateProcessor = defineProcessor({
  name: 'terminate',
  summary: 'Skips the rest of this pipeline. The record is kept, and a pipeline that called this one goes on.',
  options: z.object({}),
  create: () => () => TERMINATE,
})
