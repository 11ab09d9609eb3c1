import type { Processor } from '../../pipeline/processor.js'
import { script } from './script.js'

export const scriptProcessors: readonly Processor[] = [script]
