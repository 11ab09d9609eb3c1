import { z } from 'zod'
import { DROP, defineProcessor } from '../../pipeline/processor.js'

export const dropProcessor = defineProcessor({
  name: 'drop',
  summary: 'Drops the record on purpose. It is counted as dropped, and is neither written nor quarantined.',
  options: z.object({}),
  create: () => () => DROP,
})
