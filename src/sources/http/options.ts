import { z } from 'zod'

export const httpSourceOptions = z.strictObject({})
