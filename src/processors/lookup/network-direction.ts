import { z } from 'zod'
import { compileTemplate } from '../../languages/template/template.js'
import { defineProcessor, type Step } from '../../pipeline/processor.js'
import { Failure, failed, quoted } from '../../record/failure.js'
import { field } from '../../record/field.js'
import type { IngestRecord } from '../../record/record.js'
import { textOf } from '../../record/value-text.js'
import { ConfigError, under } from '../../support/errors.js'
import { fieldOption } from '../field-options.js'
import { missingField, withValue } from '../reading.js'
import { addressIn } from './address.js'
import { networkTest } from './named-networks.js'

const options = z.object({
  source_ip: z.string().default('source.ip').describe('The field that holds the source address.'),
  destination_ip: z.string().default('destination.ip').describe('The field that holds the destination address.'),
  target_field: z.string().default('network.direction').describe('Where the direction goes.'),
  internal_networks: z
    .array(z.string())
    .optional()
    .describe('CIDR blocks, or names such as `private`, `loopback` and `public`. Each is a template.'),
  internal_networks_field: z.string().optional().describe('A field that holds that list instead.'),
  ignore_missing: z.boolean().default(true).describe('Do nothing when an address is missing.'),
})

function networkNames(given: z.output<typeof options>): (record: IngestRecord) => string[] | Failure {
  const { internal_networks: names, internal_networks_field: path } = given
  if (path !== undefined && names === undefined) {
    const source = under(['internal_networks_field'], () => field(path))
    return (record) => {
      const value = source.get(record)
      return value === undefined || value === null ? missingField(path, value) : [value].flat().map(textOf)
    }
  }
  if (path !== undefined || names === undefined) {
    throw new ConfigError('give either "internal_networks" or "internal_networks_field"')
  }
  const templates = names.map((name, i) =>
    under(['internal_networks', i], () => {
      const template = compileTemplate(name)
      if (template.constant === undefined || networkTest(name) !== undefined) return template
      throw new ConfigError(`"${name}" is not a network; write one such as 10.0.0.0/8 or private`)
    }),
  )
  return (record) => templates.map((template) => template(record))
}

export const networkDirectionProcessor = defineProcessor({
  name: 'network_direction',
  summary: 'Says whether traffic is `inbound`, `outbound`, `internal` or `external`.',
  options,
  create(options): Step {
    const namesFor = networkNames(options)
    const destinationField = fieldOption(options, 'destination_ip')
    const target = fieldOption(options, 'target_field')
    return withValue({ ...options, field: options.source_ip }, (sourceValue, record) => {
      const destinationValue = destinationField.get(record)
      if (destinationValue === undefined || destinationValue === null) {
        return options.ignore_missing ? undefined : missingField(options.destination_ip, destinationValue)
      }
      const source = addressIn(options.source_ip, sourceValue)
      if (source instanceof Failure) return source
      const destination = addressIn(options.destination_ip, destinationValue)
      if (destination instanceof Failure) return destination
      const names = namesFor(record)
      if (names instanceof Failure) return options.ignore_missing ? undefined : names
      let fromInside = false
      let toInside = false
      for (const name of names) {
        const holds = networkTest(name)
        if (holds === undefined) return failed('InvalidAddress', `${quoted(name)} is not a network`)
        fromInside ||= holds(source)
        toInside ||= holds(destination)
      }
      if (fromInside) return target.set(record, toInside ? 'internal' : 'outbound')
      return target.set(record, toInside ? 'inbound' : 'external')
    })
  },
})
