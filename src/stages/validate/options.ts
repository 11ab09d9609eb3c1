import { z } from 'zod'

export const validateOptions = z.strictObject({})
