import type { Processor } from '../../pipeline/processor.js'

export const scriptProcessors: readonly Processor[] = []
