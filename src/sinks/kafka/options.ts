import { z } from 'zod'

export const kafkaSinkOptions = z.strictObject({})

export const kafkaDeadLetterOptions = z.strictObject({})
