import { z } from 'zod'

export const customStageOptions = z.strictObject({})
