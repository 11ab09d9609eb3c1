import { z } from 'zod'

export const fileDeadLetterOptions = z.strictObject({})
