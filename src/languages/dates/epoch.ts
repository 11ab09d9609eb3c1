import type { ParsedTime } from './parts.js'
import type { DateFormat } from './pattern.js'
import { type Instant, instantOfMillis, MAX_SECONDS } from './time.js'
import { UTC } from './zone.js'

function counted({ seconds, nanos }: Instant): ParsedTime | undefined {
  return Math.abs(seconds) <= MAX_SECONDS ? { seconds, nanos, zone: UTC, hasDate: true, hasTime: true } : undefined
}

function negate({ seconds, nanos }: Instant): Instant {
  return nanos === 0 ? { seconds: 0 - seconds, nanos } : { seconds: -seconds - 1, nanos: 1e9 - nanos }
}

/** A decimal count of units, where a second has `places` digits of them. Digits are cut apart, so none is rounded. */
function countOfUnits(places: number, shape: RegExp): DateFormat {
  return {
    parse(text): ParsedTime | undefined {
      const [, sign, whole, decimals = ''] = shape.exec(text) ?? []
      if (whole === undefined) return undefined
      const digits = whole.padStart(places + 1, '0')
      const point = digits.length - places
      const size = {
        seconds: Number(digits.slice(0, point)),
        nanos: Number((digits.slice(point) + decimals).padEnd(9, '0')),
      }
      return counted(sign === '-' ? negate(size) : size)
    },
    print(time): string {
      const { seconds, nanos } = time.seconds < 0 ? negate(time) : time
      const digits = String(nanos).padStart(9, '0')
      const whole = `${seconds}${digits.slice(0, places)}`.replace(/^0+(?=\d)/, '')
      const decimals = digits.slice(places).replace(/0+$/, '')
      return `${time.seconds < 0 ? '-' : ''}${whole}${decimals && `.${decimals}`}`
    },
  }
}

export const EPOCH_SECOND = countOfUnits(0, /^(-?)(\d{1,19})(?:\.(\d{0,9}))?$/)
export const EPOCH_MILLIS = countOfUnits(3, /^(-?)(\d{1,19})(?:\.(\d{0,6}))?$/)
export const EPOCH_MICROS = countOfUnits(6, /^(-?)(\d{1,19})(?:\.(\d{0,3}))?$/)
export const UNIX_MS = countOfUnits(3, /^([+-]?)(\d{1,19})$/)

const DECIMAL = /^\s*[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?\s*$/

/** Seconds as any decimal number, kept to the millisecond. */
export const UNIX: DateFormat = {
  parse(text): ParsedTime | undefined {
    if (!DECIMAL.test(text)) return undefined
    const seconds = Number(text)
    // 1.001 times 1000 falls just short of 1001.
    const nearest = Math.round(seconds * 1000)
    const millis = nearest / 1000 === seconds ? nearest : Math.trunc(seconds * 1000)
    return Number.isSafeInteger(millis) ? counted(instantOfMillis(millis + 0)) : undefined
  },
  print: EPOCH_SECOND.print,
}

/** TAI was ten seconds ahead of UTC at the epoch, and the tools that write this format count no leap seconds since. */
const TAI_LEAD = 10

export const TAI64N: DateFormat = {
  parse(text): ParsedTime | undefined {
    const [, seconds, nanos] = /^@?4([\da-f]{15})([\da-f]{8})$/i.exec(text) ?? []
    if (seconds === undefined) return undefined
    const fraction = Number.parseInt(nanos!, 16)
    if (fraction >= 1e9) return undefined
    return counted({ seconds: Number.parseInt(seconds, 16) - TAI_LEAD, nanos: fraction - (fraction % 1e6) })
  },
  print: ({ seconds, nanos }) =>
    `@${(2n ** 62n + BigInt(seconds + TAI_LEAD)).toString(16)}${nanos.toString(16).padStart(8, '0')}`,
}
