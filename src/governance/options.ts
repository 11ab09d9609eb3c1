import { z } from 'zod'

export const governanceSection = z.strictObject({})
