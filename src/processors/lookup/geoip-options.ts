import { z } from 'zod'
import { filePath } from '../../support/options.js'

export const geoipOptions = z.strictObject({
  directory: filePath.describe('The folder that holds your MaxMind databases, such as `GeoLite2-City.mmdb`.'),
})

export type GeoipOptions = z.output<typeof geoipOptions>
