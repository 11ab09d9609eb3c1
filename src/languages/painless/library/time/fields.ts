import { epochDayOf, isLeapYear, SECONDS_PER_DAY, weekdayOf, weekOf } from '../../../dates/calendar.js'
import { ENGLISH, type NameKind } from '../../../dates/locale.js'
import { family, type JavaClass, methods, statics } from '../declare.js'
import type { Locale } from '../locale.js'
import { isNamed, Named } from '../named.js'
import { dateTimeError, inRange, localSecondOf, type Temporal } from './temporal.js'

interface TemporalField {
  read(self: Temporal): number
  write?(self: Temporal, value: number): Temporal
}

function clockField(part: 'hour' | 'minute' | 'second', seconds: number, most: number): TemporalField {
  return {
    read: (self) => self.having('time')[part],
    write: (self, value) =>
      self.atLocal(self.localSecond + (inRange(value, 0, most) - self.having('time')[part]) * seconds),
  }
}

function fractionField(nanos: number): TemporalField {
  return {
    read: ({ time }) => Math.floor(time.nanos / nanos),
    write: (self, value) => self.atLocal(self.localSecond, inRange(value, 0, 1e9 / nanos - 1) * nanos),
  }
}

function dayField(read: TemporalField['read'], most: (self: Temporal) => number): TemporalField {
  return {
    read,
    write: (self, value) =>
      self.atLocal(self.localSecond + (inRange(value, 1, most(self)) - read(self)) * SECONDS_PER_DAY),
  }
}

export const FIELDS = {
  YEAR: { read: (self) => self.having('date').year, write: (self, year) => self.inMonth(year, self.time.month) },
  MONTH_OF_YEAR: {
    read: (self) => self.having('date').month,
    write: (self, month) => self.inMonth(self.time.year, inRange(month, 1, 12)),
  },
  DAY_OF_MONTH: {
    read: (self) => self.having('date').day,
    write: (self, day) =>
      self.atLocal(localSecondOf(self.having('date').year, self.time.month, day) + self.secondOfDay),
  },
  DAY_OF_YEAR: dayField(
    (self) => self.having('date').epochDay - epochDayOf(self.time.year, 1, 1) + 1,
    ({ time }) => (isLeapYear(time.year) ? 366 : 365),
  ),
  DAY_OF_WEEK: dayField(
    (self) => weekdayOf(self.having('date').epochDay),
    () => 7,
  ),
  EPOCH_DAY: { read: (self) => self.having('date').epochDay },
  HOUR_OF_DAY: clockField('hour', 3600, 23),
  MINUTE_OF_HOUR: clockField('minute', 60, 59),
  SECOND_OF_MINUTE: clockField('second', 1, 59),
  MINUTE_OF_DAY: { read: (self) => self.having('time').hour * 60 + self.time.minute },
  SECOND_OF_DAY: { read: (self) => self.secondOfDay },
  MILLI_OF_DAY: { read: (self) => self.secondOfDay * 1000 + Math.floor(self.having('time').nanos / 1e6) },
  NANO_OF_DAY: { read: (self) => self.secondOfDay * 1e9 + self.having('time').nanos },
  MILLI_OF_SECOND: fractionField(1e6),
  MICRO_OF_SECOND: fractionField(1e3),
  NANO_OF_SECOND: fractionField(1),
  INSTANT_SECONDS: { read: (self) => self.having('instant').seconds },
  OFFSET_SECONDS: { read: (self) => self.having('zone').offset },
  QUARTER_OF_YEAR: { read: (self) => Math.ceil(self.having('date').month / 3) },
  WEEK_BASED_YEAR: { read: (self) => weekOf(self.having('date').epochDay).year },
  WEEK_OF_WEEK_BASED_YEAR: { read: (self) => weekOf(self.having('date').epochDay).week },
} satisfies Record<string, TemporalField>

export type FieldName = keyof typeof FIELDS

export function withField(self: Temporal, name: string, value: number): Temporal {
  const { write } = FIELDS[name as FieldName] as TemporalField
  if (write === undefined) throw dateTimeError(`${name} cannot be set`, 'UnsupportedTemporalTypeException')
  return write(self, value)
}

const NAME_KINDS = { Month: 'month', DayOfWeek: 'weekday' } satisfies Record<string, NameKind>

function constantNames(className: keyof typeof NAME_KINDS): string[] {
  return ENGLISH.names(NAME_KINDS[className], 'long', false)[0]!.map((name) => name.toUpperCase())
}

/** A month or a weekday by its number, from 1. */
export function calendarName(className: keyof typeof NAME_KINDS, number: number): Named {
  const names = constantNames(className)
  return new Named(className, names[inRange(number, 1, names.length) - 1]!)
}

function calendarClass(className: keyof typeof NAME_KINDS): JavaClass {
  const names = constantNames(className)
  return {
    name: className,
    test: isNamed(className),
    constants: family(names, (name) => ({ [`${name}():${className}`]: () => new Named(className, name) })),
    statics: statics({ 'of(int):def': (number) => calendarName(className, number) }),
    methods: methods<Named>()({
      'getValue():def': ({ name }) => names.indexOf(name) + 1,
      'ordinal():int': ({ name }) => names.indexOf(name),
      'name():String': ({ name }) => name,
      'getDisplayName(TextStyle,Locale):String': ({ name }, style: Named, { dates }: Locale) => {
        const width = style.name === 'FULL' ? 'long' : style.name === 'SHORT' ? 'short' : 'narrow'
        return dates.names(NAME_KINDS[className], width, false)[0]![names.indexOf(name)]
      },
    }),
  }
}

export function fieldClasses(): JavaClass[] {
  const constants = family(Object.keys(FIELDS), (name) => ({
    [`${name}():ChronoField`]: () => new Named('ChronoField', name),
  }))
  return [
    calendarClass('Month'),
    calendarClass('DayOfWeek'),
    { name: 'ChronoField', test: isNamed('ChronoField'), constants },
    { name: 'IsoFields', constants },
    {
      name: 'TextStyle',
      test: isNamed('TextStyle'),
      constants: family(['FULL', 'SHORT', 'NARROW'], (name) => ({
        [`${name}():TextStyle`]: () => new Named('TextStyle', name),
      })),
    },
  ]
}
