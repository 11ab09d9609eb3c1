import type { Processor } from '../../pipeline/processor.js'

export const timeProcessors: readonly Processor[] = []
