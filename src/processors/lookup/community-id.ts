import { z } from 'zod'
import { defineProcessor, type Step } from '../../pipeline/processor.js'
import { Failure, failed, quoted } from '../../record/failure.js'
import { field } from '../../record/field.js'
import type { IngestRecord } from '../../record/record.js'
import type { Value } from '../../record/value.js'
import { textOf } from '../../record/value-text.js'
import { under } from '../../support/errors.js'
import { missingField } from '../reading.js'
import { addressIn } from './address.js'
import { type Flow, flowHash, hasPorts, ICMP, ICMP_V6, icmpCounterpart, PROTOCOLS } from './flow-hash.js'

const path = (description: string): z.ZodOptional<z.ZodString> => z.string().optional().describe(description)
const openSearchName = (name: string): z.ZodOptional<z.ZodString> => path(`OpenSearch's name for \`${name}\`.`)

const options = z.object({
  source_ip: path('The field that holds the source address. By default `source.ip`.'),
  source_port: path('The field that holds the source port. By default `source.port`.'),
  destination_ip: path('The field that holds the destination address. By default `destination.ip`.'),
  destination_port: path('The field that holds the destination port. By default `destination.port`.'),
  iana_number: path("The field that holds the protocol's number. By default `network.iana_number`."),
  transport: path(
    "The field that holds the protocol's name, if its number is missing. By default `network.transport`.",
  ),
  icmp_type: path('The field that holds the ICMP type. By default `icmp.type`.'),
  icmp_code: path('The field that holds the ICMP code. By default `icmp.code`.'),
  source_ip_field: path("OpenSearch's name for `source_ip`. It also selects OpenSearch's defaults."),
  source_port_field: openSearchName('source_port'),
  destination_ip_field: openSearchName('destination_ip'),
  destination_port_field: openSearchName('destination_port'),
  iana_protocol_number_field: openSearchName('iana_number'),
  protocol_field: openSearchName('transport'),
  icmp_type_field: openSearchName('icmp_type'),
  icmp_code_field: openSearchName('icmp_code'),
  seed: z.number().int().min(0).max(65_535).default(0).describe('Keeps apart networks that use the same addresses.'),
  target_field: path("Where the id goes. By default `network.community_id`, or OpenSearch's `community_id`."),
  ignore_missing: z
    .boolean()
    .optional()
    .describe("Do nothing when a field is missing. By default true, or OpenSearch's false."),
})

type Read<T> = (record: IngestRecord) => T | Failure
type Convert<T> = (path: string, value: Value) => T | Failure

function reader<T>(path: string, convert: Convert<T>, whenMissing?: Read<T>): Read<T> {
  const source = field(path)
  return (record) => {
    const value = source.get(record)
    if (value !== undefined && value !== null) return convert(path, value)
    return whenMissing === undefined ? missingField(path, value) : whenMissing(record)
  }
}

function numberUpTo(most: number, names?: ReadonlyMap<string, number>): Convert<number> {
  return (path, value) => {
    const text = textOf(value)
    const number = /^\d{1,5}$/.test(text) ? Number(text) : names?.get(text.toLowerCase())
    if (number !== undefined && number <= most) return number
    return failed(
      'InvalidFlow',
      `${quoted(text)} in field [${path}] is not a ${names ? 'protocol' : `number up to ${most}`}`,
    )
  }
}

function flowReader(given: z.output<typeof options>, isOpenSearch: boolean): Read<Flow> {
  const port = numberUpTo(65_535)
  const protocolNumber = numberUpTo(254, PROTOCOLS)
  const icmpDefault = isOpenSearch ? undefined : (): number => 0
  const sourceOf = reader(given.source_ip_field ?? given.source_ip ?? 'source.ip', addressIn)
  const destinationOf = reader(given.destination_ip_field ?? given.destination_ip ?? 'destination.ip', addressIn)
  const sourcePortOf = reader(given.source_port_field ?? given.source_port ?? 'source.port', port)
  const destinationPortOf = reader(given.destination_port_field ?? given.destination_port ?? 'destination.port', port)
  const typeOf = reader(given.icmp_type_field ?? given.icmp_type ?? 'icmp.type', numberUpTo(255), icmpDefault)
  const codeOf = reader(given.icmp_code_field ?? given.icmp_code ?? 'icmp.code', numberUpTo(255), icmpDefault)
  const transportOf = reader(given.protocol_field ?? given.transport ?? 'network.transport', protocolNumber)
  const numberPath =
    given.iana_protocol_number_field ?? given.iana_number ?? (isOpenSearch ? undefined : 'network.iana_number')
  const protocolOf = numberPath === undefined ? transportOf : reader(numberPath, protocolNumber, transportOf)
  return (record) => {
    const protocol = protocolOf(record)
    if (protocol instanceof Failure) return protocol
    const source = sourceOf(record)
    if (source instanceof Failure) return source
    const destination = destinationOf(record)
    if (destination instanceof Failure) return destination
    const isIcmp = protocol === ICMP || protocol === ICMP_V6
    const flow: Flow = { protocol, addresses: [source, destination], ports: [], isOneWay: false }
    if (!isIcmp && !hasPorts(protocol)) return flow
    const first = isIcmp ? typeOf(record) : sourcePortOf(record)
    if (first instanceof Failure) return first
    const counterpart = icmpCounterpart(protocol, first)
    const second = isIcmp ? (counterpart ?? codeOf(record)) : destinationPortOf(record)
    if (second instanceof Failure) return second
    return { ...flow, ports: [first, second], isOneWay: isIcmp && counterpart === undefined }
  }
}

export const communityIdProcessor = defineProcessor({
  name: 'community_id',
  summary: 'Computes the Community ID of a network flow, which is the same in both directions.',
  options,
  create(options): Step {
    const isOpenSearch = options.source_ip_field !== undefined
    const flowOf = flowReader(options, isOpenSearch)
    const targetPath = options.target_field ?? (isOpenSearch ? 'community_id' : 'network.community_id')
    const target = under(['target_field'], () => field(targetPath))
    const ignoresMissing = options.ignore_missing ?? !isOpenSearch
    return (record) => {
      const flow = flowOf(record)
      if (!(flow instanceof Failure)) return target.set(record, flowHash(flow, options.seed))
      return ignoresMissing && flow.code === 'MissingField' ? undefined : flow
    }
  },
})
