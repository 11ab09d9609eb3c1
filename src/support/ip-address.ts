import { isIPv4, isIPv6 } from 'node:net'

/** An address as its place among all IPv6 addresses. IPv4 lies at `::ffff:0:0`, and only IPv4 is a `number`. */
export type Address = number | bigint

export interface Network {
  readonly first: Address
  readonly last: Address
}

const IPV4_START = 0xffff_0000_0000

function addressOf(place: bigint): Address {
  return place >> 32n === 0xffffn ? Number(place) : place
}

/** IPv6 as URLs write it: all hexadecimal, with the longest run of zeros left out. */
function shortForm(text: string): string {
  return new URL(`http://[${text}]`).hostname.slice(1, -1)
}

/** Takes no host names, and none of the old short or octal forms. */
export function parseAddress(text: string): Address | undefined {
  if (text.length > 64) return undefined
  if (isIPv4(text)) {
    let value = 0
    let octet = 0
    for (let i = 0; i < text.length; i++) {
      const digit = text.charCodeAt(i) - 0x30
      if (digit < 0) value = (value + octet) * 256
      octet = digit < 0 ? 0 : octet * 10 + digit
    }
    return IPV4_START + value + octet
  }
  if (!isIPv6(text)) return undefined
  const [head, tail = []] = shortForm(text.split('%')[0]!)
    .split('::')
    .map((side) => side.split(':').filter(Boolean)) as [string[], string[]?]
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill('0'), ...tail]
  return addressOf(BigInt(`0x${groups.map((group) => group.padStart(4, '0')).join('')}`))
}

/** A CIDR block, or one address. */
export function parseNetwork(text: string): Network | undefined {
  const [, start = '', prefix] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(text) ?? []
  const address = parseAddress(start)
  const freeBits = prefix === undefined ? 0 : (start.includes(':') ? 128 : 32) - Number(prefix)
  if (address === undefined || freeBits < 0) return undefined
  const free = (1n << BigInt(freeBits)) - 1n
  return { first: addressOf(BigInt(address) & ~free), last: addressOf(BigInt(address) | free) }
}

/** Four bytes for IPv4, and sixteen for IPv6. */
export function addressBytes(address: Address): Buffer {
  const hex = typeof address === 'number' ? address.toString(16).slice(4) : address.toString(16).padStart(32, '0')
  return Buffer.from(hex, 'hex')
}

/** Dotted for IPv4, and the short form for IPv6. */
export function addressText(address: Address): string {
  const bytes = addressBytes(address)
  return bytes.length === 4 ? bytes.join('.') : shortForm(bytes.toString('hex').replace(/.{4}(?!$)/g, '$&:'))
}

/** The block of `prefixLength` bits that holds an address. */
export function networkText(address: Address, prefixLength: number): string {
  const free = BigInt((typeof address === 'number' ? 32 : 128) - prefixLength)
  return `${addressText(addressOf((BigInt(address) >> free) << free))}/${prefixLength}`
}
