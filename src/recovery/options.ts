import { z } from 'zod'

export const recoveryOptions = z.strictObject({})
