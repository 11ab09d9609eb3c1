import { z } from 'zod'

export const fileSourceOptions = z.strictObject({})

export const stdinSourceOptions = z.strictObject({})
