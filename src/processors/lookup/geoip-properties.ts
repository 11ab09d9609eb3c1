import { childOf } from '../../record/field.js'
import { double, type Fields, type Value } from '../../record/value.js'
import { type Address, addressText, networkText } from '../../support/ip-address.js'

export interface Found {
  readonly entry: Fields
  readonly address: Address
  readonly prefixLength: number
}

export type Property = (found: Found) => Value | undefined

interface DatabaseKind {
  readonly defaults: Readonly<Record<string, Property>>
  readonly others: Readonly<Record<string, Property>>
}

function at(path: string): Property {
  const keys = path.split('.')
  return ({ entry }) => keys.reduce<Value | undefined>(childOf, entry)
}

/** The databases leave a flag out where it is false. */
function flag(path: string): Property {
  const read = at(path)
  return (found) => read(found) === true
}

function inEuropeanUnion(key: string): Property {
  return ({ entry }) => (entry[key] === undefined ? undefined : childOf(entry[key], 'is_in_european_union') === true)
}

/** The engines name the most specific subdivision. */
function region({ entry: { subdivisions } }: Found): Value | undefined {
  return Array.isArray(subdivisions) ? subdivisions.at(-1) : undefined
}

const ip: Property = ({ address }) => addressText(address)
const network: Property = ({ address, prefixLength }) => networkText(address, prefixLength)

const COUNTRY = {
  defaults: {
    continent_name: at('continent.names.en'),
    country_iso_code: at('country.iso_code'),
    country_name: at('country.names.en'),
  },
  others: {
    ip,
    continent_code: at('continent.code'),
    country_in_european_union: inEuropeanUnion('country'),
    registered_country_iso_code: at('registered_country.iso_code'),
    registered_country_name: at('registered_country.names.en'),
    registered_country_in_european_union: inEuropeanUnion('registered_country'),
  },
}

const CITY: DatabaseKind = {
  defaults: {
    ...COUNTRY.defaults,
    region_iso_code(found): Value | undefined {
      const codes = [childOf(found.entry.country, 'iso_code'), childOf(region(found), 'iso_code')]
      return codes.includes(undefined) ? undefined : codes.join('-')
    },
    region_name: (found) => childOf(childOf(region(found), 'names'), 'en'),
    city_name: at('city.names.en'),
    location({ entry: { location } }): Value | undefined {
      const lat = childOf(location, 'latitude')
      const lon = childOf(location, 'longitude')
      return typeof lat === 'number' && typeof lon === 'number' ? { lat: double(lat), lon: double(lon) } : undefined
    },
  },
  others: {
    ...COUNTRY.others,
    timezone: at('location.time_zone'),
    accuracy_radius: at('location.accuracy_radius'),
    postal_code: at('postal.code'),
  },
}

function providerProperties(prefix: string): Record<string, Property> {
  return {
    asn: at(`${prefix}autonomous_system_number`),
    organization_name: at(`${prefix}autonomous_system_organization`),
    network,
    isp: at(`${prefix}isp`),
    isp_organization_name: at(`${prefix}organization`),
    mobile_country_code: at(`${prefix}mobile_country_code`),
    mobile_network_code: at(`${prefix}mobile_network_code`),
  }
}

function anonymityProperties(prefix: string): Record<string, Property> {
  const names = ['hosting_provider', 'tor_exit_node', 'anonymous_vpn', 'anonymous', 'public_proxy', 'residential_proxy']
  return Object.fromEntries(names.map((name) => [name, flag(`${prefix}is_${name}`)]))
}

/** By how the database's type ends, as in `GeoLite2-City`. */
export const DATABASE_KINDS: Readonly<Record<string, DatabaseKind>> = {
  City: CITY,
  Country: COUNTRY,
  ASN: {
    defaults: {
      ip,
      asn: at('autonomous_system_number'),
      organization_name: at('autonomous_system_organization'),
      network,
    },
    others: {},
  },
  ISP: { defaults: { ip, ...providerProperties('') }, others: {} },
  'Anonymous-IP': { defaults: anonymityProperties(''), others: { ip } },
  'Connection-Type': { defaults: { connection_type: at('connection_type') }, others: { ip } },
  Domain: { defaults: { domain: at('domain') }, others: { ip } },
  Enterprise: {
    defaults: CITY.defaults,
    others: {
      ...CITY.others,
      ...providerProperties('traits.'),
      ...anonymityProperties('traits.'),
      country_confidence: at('country.confidence'),
      city_confidence: at('city.confidence'),
      postal_confidence: at('postal.confidence'),
      domain: at('traits.domain'),
      user_type: at('traits.user_type'),
      connection_type: at('traits.connection_type'),
    },
  },
}
