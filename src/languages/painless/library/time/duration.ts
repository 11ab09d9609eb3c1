import { quoted } from '../../../../record/failure.js'
import type { Value } from '../../../../record/value.js'
import { divisor } from '../../runtime/arithmetic.js'
import type { Whole } from '../../runtime/casts.js'
import { ValueObject } from '../../runtime/objects.js'
import { floorDivide, magnitude } from '../bigints.js'
import { aliases, family, instanceOf, type JavaClass, methods, statics } from '../declare.js'
import { dateTimeError, NANOS_PER_DAY, NANOS_PER_SECOND, type Temporal } from './temporal.js'
import { between, ChronoUnit, exactLong, UNIT_NANOS, type UnitName } from './units.js'

export class Duration extends ValueObject {
  readonly className = 'Duration'
  readonly seconds: bigint

  constructor(readonly nanos: bigint) {
    super()
    this.seconds = exactLong(floorDivide(nanos, NANOS_PER_SECOND))
  }

  override compare(other: Value): number | undefined {
    if (!(other instanceof Duration)) return undefined
    return Math.sign(Number(this.seconds - other.seconds)) || Number(this.nanos - other.nanos)
  }

  override toString(): string {
    const sign = this.nanos < 0n ? '-' : ''
    const size = magnitude(this.nanos)
    const digits = String(size % UNIT_NANOS.Minutes).padStart(10, '0')
    const seconds = `${digits.slice(0, -9)}.${digits.slice(-9)}`.replace(/\.?0*$/, '')
    const parts = [`${size / UNIT_NANOS.Hours}H`, `${(size / UNIT_NANOS.Minutes) % 60n}M`, `${seconds}S`]
    return `PT${parts.map((part) => (/^0\w$/.test(part) ? '' : sign + part)).join('') || '0S'}`
  }
}

const DURATION =
  /^([-+]?)P(?=.)(?:([-+]?\d{1,19})D)?(?:T(?=.)(?:([-+]?\d{1,19})H)?(?:([-+]?\d{1,19})M)?(?:([-+]?)(\d{1,19})(?:[.,](\d{0,9}))?S)?)?$/i

function parse(text: string): Duration {
  const [whole, sign, days = 0, hours = 0, minutes = 0, secondsSign = '', seconds = 0, fraction = ''] =
    DURATION.exec(text) ?? []
  if (whole === undefined) throw dateTimeError(`${quoted(text)} is not a duration`, 'DateTimeParseException')
  const nanos =
    BigInt(days) * NANOS_PER_DAY +
    BigInt(hours) * UNIT_NANOS.Hours +
    BigInt(minutes) * UNIT_NANOS.Minutes +
    BigInt(`${secondsSign}${seconds}${fraction.padEnd(9, '0')}`)
  return new Duration(sign === '-' ? -nanos : nanos)
}

function exactly(amount: Whole, { nanos }: ChronoUnit): bigint {
  if (nanos > NANOS_PER_DAY) throw dateTimeError('the unit has no exact length', 'UnsupportedTemporalTypeException')
  return BigInt(amount) * nanos
}

const EXACT_UNITS: UnitName[] = ['Nanos', 'Millis', 'Seconds', 'Minutes', 'Hours', 'Days']

export function durationClasses(): JavaClass[] {
  const unit: JavaClass = {
    name: 'ChronoUnit',
    test: instanceOf(ChronoUnit),
    constants: family(Object.keys(UNIT_NANOS) as UnitName[], (name) => ({
      [`${name.replace('fD', 'f_D').toUpperCase()}():ChronoUnit`]: () => new ChronoUnit(name),
    })),
    methods: methods<ChronoUnit>()({
      'between(Temporal,Temporal):long': ({ nanos }, start: Temporal, end: Temporal) => between(start, end, nanos),
      'getDuration():Duration': ({ nanos }) => new Duration(nanos),
    }),
  }
  return [
    unit,
    ...aliases(unit, 'TemporalUnit'),
    {
      name: 'Duration',
      parents: ['Comparable'],
      test: instanceOf(Duration),
      constants: statics({ 'ZERO():Duration': () => new Duration(0n) }),
      statics: {
        ...family(EXACT_UNITS, (name) => ({
          [`of${name}(long):Duration`]: (amount: Whole) => new Duration(BigInt(amount) * UNIT_NANOS[name]),
        })),
        ...statics({
          'ofSeconds(long,long):Duration': (seconds, nanos) =>
            new Duration(BigInt(seconds) * NANOS_PER_SECOND + BigInt(nanos)),
          'of(long,ChronoUnit):Duration': (amount, of: ChronoUnit) => new Duration(exactly(amount, of)),
          'parse(String):Duration': parse,
          'between(Temporal,Temporal):Duration': (start: Temporal, end: Temporal) => {
            const nanos = BigInt(end.time.nanos - start.time.nanos)
            const whole = (of: Temporal): Temporal => of.atLocal(of.localSecond, 0)
            return new Duration(between(whole(start), whole(end), NANOS_PER_SECOND) * NANOS_PER_SECOND + nanos)
          },
        }),
      },
      methods: {
        ...family(EXACT_UNITS, (name) => ({
          [`to${name}():long`]: ({ nanos, seconds }: Duration) =>
            exactLong((UNIT_NANOS[name] < NANOS_PER_SECOND ? nanos : seconds * NANOS_PER_SECOND) / UNIT_NANOS[name]),
          [`plus${name}(long):def`]: ({ nanos }: Duration, amount: Whole) =>
            new Duration(nanos + BigInt(amount) * UNIT_NANOS[name]),
          [`minus${name}(long):def`]: ({ nanos }: Duration, amount: Whole) =>
            new Duration(nanos - BigInt(amount) * UNIT_NANOS[name]),
        })),
        ...methods<Duration>()({
          'getSeconds():long': ({ seconds }) => seconds,
          'getNano():int': ({ nanos, seconds }) => Number(nanos - seconds * NANOS_PER_SECOND),
          'isZero():boolean': ({ nanos }) => nanos === 0n,
          'isNegative():boolean': ({ nanos }) => nanos < 0n,
          'abs():def': ({ nanos }) => new Duration(magnitude(nanos)),
          'negated():def': ({ nanos }) => new Duration(-nanos),
          'plus(Duration):def': ({ nanos }, other: Duration) => new Duration(nanos + other.nanos),
          'minus(Duration):def': ({ nanos }, other: Duration) => new Duration(nanos - other.nanos),
          'plus(long,ChronoUnit):def': ({ nanos }, amount, of: ChronoUnit) => new Duration(nanos + exactly(amount, of)),
          'minus(long,ChronoUnit):def': ({ nanos }, amount, of: ChronoUnit) =>
            new Duration(nanos - exactly(amount, of)),
          'multipliedBy(long):def': ({ nanos }, factor) => new Duration(nanos * BigInt(factor)),
          'dividedBy(long):def': ({ nanos }, by) => new Duration(nanos / BigInt(divisor(by))),
        }),
      },
    },
  ]
}
