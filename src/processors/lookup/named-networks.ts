import { type Address, parseNetwork } from '../../support/ip-address.js'
import { memoize } from '../../support/memoize.js'

type AddressTest = (address: Address) => boolean

const LOOPBACK = ['127.0.0.0/8', '::1']
const UNSPECIFIED = ['0.0.0.0', '::']
const BROADCAST = '255.255.255.255'
const LINK_LOCAL = ['169.254.0.0/16', 'fe80::/10']
const MULTICAST = ['224.0.0.0/4', 'ff00::/8']
const PRIVATE = ['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', 'fd00::/8']

/** IPv6 multicast blocks of one scope, whatever their flags. */
const scoped = (scope: number): string[] => [...'0123456789abcdef'].map((flags) => `ff${flags}${scope}::/16`)

const LINK_LOCAL_MULTICAST = ['224.0.0.0/24', ...scoped(2)]
const NOT_UNICAST = [BROADCAST, ...UNSPECIFIED, ...LOOPBACK, ...MULTICAST, ...LINK_LOCAL]

const INSIDE = new Map([
  ['loopback', LOOPBACK],
  ['unspecified', UNSPECIFIED],
  ['link_local_unicast', LINK_LOCAL],
  ['multicast', MULTICAST],
  ['link_local_multicast', LINK_LOCAL_MULTICAST],
  ['interface_local_multicast', scoped(1)],
  ['private', PRIVATE],
])

const OUTSIDE = new Map([
  ['unicast', NOT_UNICAST],
  ['global_unicast', NOT_UNICAST],
  [
    'public',
    [BROADCAST, ...UNSPECIFIED, ...LOOPBACK, ...LINK_LOCAL, ...LINK_LOCAL_MULTICAST, ...scoped(1), ...PRIVATE],
  ],
])

/** A test for a CIDR block, an address, or a name such as `private`. */
export const networkTest: (name: string) => AddressTest | undefined = memoize((name: string) => {
  const networks = (INSIDE.get(name) ?? OUTSIDE.get(name) ?? [name]).map(parseNetwork)
  if (!networks.every((network) => network !== undefined)) return undefined
  const isInside = !OUTSIDE.has(name)
  return (address: Address) => networks.some(({ first, last }) => address >= first && address <= last) === isInside
})
