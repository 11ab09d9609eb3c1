import type { z } from 'zod'
import type { Work } from '../../pipeline/work.js'
import { ConfigError } from '../../support/errors.js'
import type { validateOptions } from './options.js'

/** The rules to run before the pipeline, and those to run after it. */
export function compileRules(
  _options: z.output<typeof validateOptions>,
  _tenantField: string | undefined,
): { before?: Work; after?: Work } {
  throw new ConfigError('validate is not supported yet')
}
