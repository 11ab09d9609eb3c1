import { quoted } from '../../../record/failure.js'
import type { Value } from '../../../record/value.js'
import { type Network, parseAddress, parseNetwork } from '../../../support/ip-address.js'
import { memoize } from '../../../support/memoize.js'
import { asString } from '../runtime/casts.js'
import { illegalArgument } from '../runtime/exceptions.js'
import { instanceOf, type JavaClass, methods, statics } from './declare.js'
import { Named } from './named.js'

const knownNetwork = memoize(parseNetwork)

class Cidr extends Named {
  readonly network: Network

  constructor(text: string) {
    super('CIDR', text)
    const network = knownNetwork(text)
    if (network === undefined) throw illegalArgument(`${quoted(text)} is not an IP address or a CIDR block`)
    this.network = network
  }
}

function contains({ network }: Cidr, text: Value): boolean {
  if (text === null || text === '') return false
  const address = parseAddress(asString(text))
  if (address === undefined) throw illegalArgument(`${quoted(asString(text))} is not an IP address`)
  return address >= network.first && address <= network.last
}

export function cidrClass(): JavaClass {
  return {
    name: 'CIDR',
    test: instanceOf(Cidr),
    statics: statics({ 'new(String):CIDR': (text) => new Cidr(text) }),
    methods: methods<Cidr>()({ 'contains(def):boolean': contains }),
  }
}
