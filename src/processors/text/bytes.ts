import { z } from 'zod'
import { defineProcessor } from '../../pipeline/processor.js'
import { type Failure, failed, quoted } from '../../record/failure.js'
import { long, type Value } from '../../record/value.js'
import { javaTrim } from '../../support/java-trim.js'
import { mappingOptions } from '../reading.js'
import { mapStrings } from './options.js'

const SIZE = /^([+-]?)0*(\d{1,19})[\0- ]*(?:([kmgtp])b?|b)$/

function byteCount(text: string): Value | Failure {
  const size = javaTrim(text).toLowerCase()
  if (size === '0' || size === '-1') return long(Number(size))
  const [, sign, digits, unit] = SIZE.exec(size) ?? []
  if (digits !== undefined) {
    const count = BigInt(sign + digits) << BigInt(unit === undefined ? 0 : 10 * ('kmgtp'.indexOf(unit) + 1))
    if (count >= -1n && count < 2n ** 63n) return long(count)
  }
  return failed('InvalidSize', `${quoted(text)} is not a whole number with a unit of b, kb, mb, gb, tb or pb`)
}

export const bytesProcessor = defineProcessor({
  name: 'bytes',
  summary: 'Turns a size such as `2kb` into a number of bytes.',
  options: z.object(mappingOptions),
  create: (options) => mapStrings(options, byteCount),
})
