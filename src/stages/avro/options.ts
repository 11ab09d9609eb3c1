import { z } from 'zod'

export const avroOptions = z.strictObject({})
