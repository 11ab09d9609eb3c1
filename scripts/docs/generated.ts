import { configJsonSchema, configurationReference } from './configuration.js'
import { libraryOptions, libraryProcessors } from './library.js'
import { processorReference } from './processors.js'

/** The files that are made from declarations, by their path in the package. */
export const GENERATED: Record<string, () => string> = {
  'docs/configuration.md': configurationReference,
  'docs/processors.md': processorReference,
  'lazaret.schema.json': configJsonSchema,
  'src/library/options.ts': libraryOptions,
  'src/library/processors.ts': libraryProcessors,
}
