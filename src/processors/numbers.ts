/** Text as a value of one of Java's number types, or `undefined` where it is no such number. */

import { parseDouble, parseLong } from '../record/number-text.js'
import { double, float, long, type Value } from '../record/value.js'

export function toLong(text: string): Value | undefined {
  const value = parseLong(text)
  return value === undefined ? undefined : long(value)
}

export function toFloat(text: string): Value | undefined {
  const value = parseDouble(text)
  return value === undefined ? undefined : float(value)
}

export function toDouble(text: string): Value | undefined {
  const value = parseDouble(text)
  return value === undefined ? undefined : double(value)
}
