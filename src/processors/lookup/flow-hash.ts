import { createHash } from 'node:crypto'
import { type Address, addressBytes } from '../../support/ip-address.js'

export const ICMP = 1
export const ICMP_V6 = 58

// biome-ignore format: a table
export const PROTOCOLS: ReadonlyMap<string, number> = new Map(Object.entries({
  icmp: ICMP, igmp: 2, tcp: 6, udp: 17, gre: 47, 'ipv6-icmp': ICMP_V6, icmpv6: ICMP_V6, icmp_v6: ICMP_V6,
  eigrp: 88, ospf: 89, pim: 103, sctp: 132,
}))

export function hasPorts(protocol: number): boolean {
  return protocol === 6 || protocol === 17 || protocol === 132
}

function bothWays(pairs: [number, number][]): ReadonlyMap<number, number> {
  return new Map([...pairs, ...pairs.map(([request, reply]): [number, number] => [reply, request])])
}

// biome-ignore format: a table
const COUNTERPARTS = new Map([
  [ICMP, bothWays([[8, 0], [10, 9], [13, 14], [15, 16], [17, 18]])],
  [ICMP_V6, bothWays([[128, 129], [130, 131], [133, 134], [135, 136], [139, 140], [144, 145]])],
])

/** The ICMP type that answers this one, or that it answers. */
export function icmpCounterpart(protocol: number, type: number): number | undefined {
  return COUNTERPARTS.get(protocol)?.get(type)
}

export interface Flow {
  protocol: number
  addresses: [Address, Address]
  /** For ICMP, the type, then its counterpart or else the code. */
  ports: [number, number] | []
  isOneWay: boolean
}

/** Version 1 of the Community ID specification. */
export function flowHash({ protocol, addresses, ports, isOneWay }: Flow, seed: number): string {
  const [source, destination] = addresses.map(addressBytes) as [Buffer, Buffer]
  const order = Buffer.compare(source, destination) || (ports[0] ?? 0) - (ports[1] ?? 0)
  const swaps = order > 0 && !isOneWay
  const portBytes = (swaps ? ports.toReversed() : ports).flatMap((port) => [port >> 8, port])
  const ends = swaps ? [destination, source] : [source, destination]
  const bytes = Buffer.concat([Buffer.of(seed >> 8, seed), ...ends, Buffer.of(protocol, 0, ...portBytes)])
  return `1:${createHash('sha1').update(bytes).digest('base64')}`
}
