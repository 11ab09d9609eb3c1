import { z } from 'zod'
import { defineProcessor, type Step } from '../../pipeline/processor.js'
import { Failure } from '../../record/failure.js'
import type { Fields, Value } from '../../record/value.js'
import { ConfigError } from '../../support/errors.js'
import { suggest } from '../../support/suggest.js'
import { fieldOption } from '../field-options.js'
import { ignoreMissing, sourceField, withValue } from '../reading.js'
import { addressIn } from './address.js'
import { openDatabase } from './geoip-database.js'
import { DATABASE_KINDS, type Property } from './geoip-properties.js'

function chosenProperties(type: string, names: readonly string[] | undefined): [string, Property][] {
  const kinds = Object.keys(DATABASE_KINDS)
  const kind = DATABASE_KINDS[kinds.find((name) => type.includes(`-${name}`)) ?? '']
  if (kind === undefined) {
    throw new ConfigError(`this is a "${type}" database; use one of the kinds ${kinds.join(', ')}`, ['database_file'])
  }
  if (names === undefined) return Object.entries(kind.defaults)
  const known = new Map(Object.entries({ ...kind.defaults, ...kind.others }))
  return names.map((name, i) => {
    const property = known.get(name)
    if (property !== undefined) return [name, property]
    throw new ConfigError(`a ${type} database has no "${name}"; ${suggest(name, [...known.keys()])}`, ['properties', i])
  })
}

const options = z.object({
  field: sourceField.describe('The field that holds an IP address, or a list of them.'),
  target_field: z.string().default('geoip').describe('Where the result goes.'),
  database_file: z.string().default('GeoLite2-City.mmdb').describe("A file in the config's `geoip.directory`."),
  properties: z
    .array(z.string().toLowerCase())
    .optional()
    .describe("The parts to write. The default is the engines' for that kind of database."),
  first_only: z.boolean().default(true).describe('For a list, write only the first address that is found.'),
  ignore_missing: ignoreMissing,
  download_database_on_pipeline_creation: z.boolean().optional().describe('Has no effect. Nothing is downloaded.'),
})

export const geoipProcessor = defineProcessor({
  name: 'geoip',
  summary: 'Looks an IP address up in your own MaxMind database. An address that is not there changes nothing.',
  options,
  create(options, context): Step {
    const database = openDatabase(options.database_file, context)
    const properties = chosenProperties(database.type, options.properties)
    const target = fieldOption(options, 'target_field')
    const describe = (value: Value): Fields | Failure | null => {
      const address = addressIn(options.field, value)
      if (address instanceof Failure) return address
      const found = database.find(address)
      if (found === undefined) return null
      let result: Fields | null = null
      for (const [name, property] of properties) {
        const part = property(found)
        if (part === undefined) continue
        result ??= {}
        result[name] = part
      }
      return result
    }
    return withValue(options, (value, record) => {
      const isList = Array.isArray(value)
      const results: Value[] = []
      for (const item of isList ? value : [value]) {
        const result = describe(item)
        if (result instanceof Failure) return result
        if (result !== null && (options.first_only || !isList)) return target.set(record, result)
        results.push(result)
      }
      return results.some((result) => result !== null) ? target.set(record, results) : undefined
    })
  },
})

export const ipLocationProcessor = defineProcessor({
  ...geoipProcessor,
  name: 'ip_location',
  summary: "Elasticsearch's newer name for `geoip`.",
  options: options.extend({ target_field: z.string().default('ip_location').describe('Where the result goes.') }),
})
