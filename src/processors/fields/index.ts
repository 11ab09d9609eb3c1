import type { Processor } from '../../pipeline/processor.js'

export const fieldProcessors: readonly Processor[] = []
