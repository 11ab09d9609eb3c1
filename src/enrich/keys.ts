import { compileDateFormat } from '../languages/dates/format.js'
import { millisOf } from '../languages/dates/time.js'
import { UTC } from '../languages/dates/zone.js'
import { parseDouble, parseLong } from '../record/number-text.js'
import { isFields, type Value } from '../record/value.js'
import { textOf } from '../record/value-text.js'
import { parseAddress } from '../support/ip-address.js'
import { lazy } from '../support/lazy.js'
import type { EnrichPolicy } from './options.js'

export type KeyType = NonNullable<EnrichPolicy['key_type']>

/** Two keys of one type are equal when they are `===`. */
export type Key = string | number | bigint

const isoDate = lazy(() => compileDateFormat('strict_date_optional_time'))

const FROM_TEXT: Record<KeyType, (text: string) => Key | undefined> = {
  keyword: (text) => text,
  long: (text) => parseLong(text.replace(/\.0+$/, '')),
  double(text): Key | undefined {
    const value = parseDouble(text)
    return Number.isNaN(value) ? undefined : value
  },
  date(text): Key | undefined {
    const time = isoDate().parse(text, UTC, 0)
    return time === undefined ? parseLong(text) : millisOf(time)
  },
  ip: parseAddress,
}

/** `undefined` where the value is not of that type. As in the engines, `7` and `"7"` are the same key. */
export function keyOf(type: KeyType, value: Value): Key | undefined {
  return value === null || Array.isArray(value) || isFields(value) ? undefined : FROM_TEXT[type](textOf(value))
}
