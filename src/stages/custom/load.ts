import type { Transform } from 'node:stream'
import type { z } from 'zod'
import { ConfigError } from '../../support/errors.js'
import type { customStageOptions } from './options.js'

export async function loadCustomStages(_stages: readonly z.output<typeof customStageOptions>[]): Promise<Transform[]> {
  throw new ConfigError('stages is not supported yet', ['stages'])
}
