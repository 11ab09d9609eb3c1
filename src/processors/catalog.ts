import type { Processor } from '../pipeline/processor.js'
import { fieldProcessors } from './fields/index.js'
import { lookupProcessors } from './lookup/index.js'
import { scriptProcessors } from './script/index.js'
import { textProcessors } from './text/index.js'
import { timeProcessors } from './time/index.js'

/** Every built-in processor, by name. */
export const catalog: ReadonlyMap<string, Processor> = new Map(
  [...fieldProcessors, ...textProcessors, ...timeProcessors, ...lookupProcessors, ...scriptProcessors]
    .toSorted((a, b) => a.name.localeCompare(b.name))
    .map((processor) => [processor.name, processor]),
)
