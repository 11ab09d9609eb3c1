import type { Processor } from '../../pipeline/processor.js'
import { dateProcessor } from './date.js'
import { dateIndexNameProcessor } from './date-index-name.js'

export const timeProcessors: readonly Processor[] = [dateProcessor, dateIndexNameProcessor]
