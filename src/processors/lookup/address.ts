import { type Failure, failed, quoted } from '../../record/failure.js'
import type { Value } from '../../record/value.js'
import { textOf } from '../../record/value-text.js'
import { type Address, parseAddress } from '../../support/ip-address.js'

export function addressIn(path: string, value: Value): Address | Failure {
  const address = typeof value === 'string' ? parseAddress(value) : undefined
  return address ?? failed('InvalidAddress', `${quoted(textOf(value))} in field [${path}] is not an IP address`)
}
