import { z } from 'zod'

export const bulkSinkOptions = z.strictObject({})

export const retryOptions = z.strictObject({})
