import { z } from 'zod'

export const telemetrySection = z.strictObject({})
