import { z } from 'zod'

export const kafkaSourceOptions = z.strictObject({})
