import type { Processor } from '../../pipeline/processor.js'

export const lookupProcessors: readonly Processor[] = []
