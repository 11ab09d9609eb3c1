import type { Processor } from '../../pipeline/processor.js'

export const textProcessors: readonly Processor[] = []
