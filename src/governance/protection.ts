import type { z } from 'zod'
import type { governanceSection } from './options.js'

/** Redaction and encryption, as the config sets them. */
export type Protection = object

export function protectionOf(_config: z.output<typeof governanceSection>): Protection {
  return {}
}
