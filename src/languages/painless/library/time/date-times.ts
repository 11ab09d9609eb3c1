import { daysInMonth, isLeapYear, SECONDS_PER_DAY } from '../../../dates/calendar.js'
import { instantOfLocal, UTC, type Zone } from '../../../dates/zone.js'
import type { Whole } from '../../runtime/casts.js'
import { floorDivide } from '../bigints.js'
import { family, instanceOf, type JavaClass, type MethodTable, methods, statics } from '../declare.js'
import type { Named } from '../named.js'
import type { Duration } from './duration.js'
import { calendarName, FIELDS, type FieldName, withField } from './fields.js'
import { converted, Formatter } from './formatter.js'
import {
  atEpochMillis,
  atEpochNanos,
  inRange,
  localSecondOf,
  NANOS_PER_SECOND,
  nowMillis,
  Temporal,
  type TemporalKind,
} from './temporal.js'
import { between, type ChronoUnit, exactLong, plus, truncated, UNIT_NANOS, type UnitName } from './units.js'
import { offsetOf, ZoneId } from './zones.js'

const ADDED_UNITS: UnitName[] = ['Nanos', 'Millis', 'Seconds', 'Minutes', 'Hours', 'Days', 'Weeks', 'Months', 'Years']

const GETTERS: Readonly<Record<string, FieldName>> = {
  Year: 'YEAR',
  MonthValue: 'MONTH_OF_YEAR',
  DayOfMonth: 'DAY_OF_MONTH',
  DayOfYear: 'DAY_OF_YEAR',
  Hour: 'HOUR_OF_DAY',
  Minute: 'MINUTE_OF_HOUR',
  Second: 'SECOND_OF_MINUTE',
  Nano: 'NANO_OF_SECOND',
}

function fromLocal(kind: TemporalKind, localSecond: number, nanos: number, zone: Zone = UTC): Temporal {
  return new Temporal(kind, instantOfLocal(zone, localSecond), inRange(nanos, 0, 999_999_999), zone)
}

function atInstant(kind: TemporalKind, temporal: Temporal, { zone }: ZoneId): Temporal {
  const { seconds, nanos } = temporal.having('instant')
  return converted(kind, new Temporal('ZonedDateTime', seconds, nanos, zone))
}

/** An instant keeps its place in time, and a local time keeps its reading. */
function placed(kind: TemporalKind, self: Temporal, zone: ZoneId): Temporal {
  return self.parts.instant
    ? atInstant(kind, self, zone)
    : fromLocal(kind, self.localSecond, self.time.nanos, zone.zone)
}

function epochMillis(self: Temporal): bigint {
  self.having('instant')
  return exactLong(floorDivide(self.epochNanos, UNIT_NANOS.Millis))
}

function onDate(date: Temporal, secondOfDay: number, nanos = 0): Temporal {
  return fromLocal('LocalDateTime', date.having('date').epochDay * SECONDS_PER_DAY + secondOfDay, nanos)
}

function atClock(date: Temporal, hour: number, minute: number, second = 0, nanos = 0): Temporal {
  return onDate(date, localSecondOf(1970, 1, 1, hour, minute, second), nanos)
}

function temporalMethods(): MethodTable {
  return {
    ...family(ADDED_UNITS, (name) => ({
      [`plus${name}(long):def`]: (self: Temporal, amount: Whole) => plus(self, amount, UNIT_NANOS[name]),
      [`minus${name}(long):def`]: (self: Temporal, amount: Whole) => plus(self, -amount, UNIT_NANOS[name]),
    })),
    ...family(Object.keys(GETTERS), (name) => ({
      [`get${name}():int`]: FIELDS[GETTERS[name]!].read,
      [`with${name.replace('Value', '')}(int):def`]: (self: Temporal, value: number) =>
        withField(self, GETTERS[name]!, value),
    })),
    ...family<TemporalKind>(
      ['Instant', 'LocalDate', 'LocalTime', 'LocalDateTime', 'OffsetDateTime', 'ZonedDateTime'],
      (kind) => ({
        [`to${kind}():${kind}`]: (self: Temporal) => converted(kind, self),
      }),
    ),
    ...methods<Temporal>()({
      'plus(long,ChronoUnit):def': (self, amount, unit: ChronoUnit) => plus(self, amount, unit.nanos),
      'minus(long,ChronoUnit):def': (self, amount, unit: ChronoUnit) => plus(self, -amount, unit.nanos),
      'plus(Duration):def': (self, { nanos }: Duration) => plus(self, nanos, 1n),
      'minus(Duration):def': (self, { nanos }: Duration) => plus(self, -nanos, 1n),
      'until(Temporal,ChronoUnit):long': (self, end: Temporal, unit: ChronoUnit) => between(self, end, unit.nanos),
      'truncatedTo(ChronoUnit):def': truncated,
      'get(ChronoField):def': (self, { name }: Named) => FIELDS[name as FieldName].read(self),
      'getLong(ChronoField):long': (self, { name }: Named) => FIELDS[name as FieldName].read(self),
      'with(ChronoField,long):def': (self, { name }: Named, value) => withField(self, name, Number(value)),
      'getMonth():def': (self) => calendarName('Month', FIELDS.MONTH_OF_YEAR.read(self)),
      'getDayOfWeek():def': (self) => calendarName('DayOfWeek', FIELDS.DAY_OF_WEEK.read(self)),
      'lengthOfMonth():int': (self) => daysInMonth(self.having('date').year, self.time.month),
      'isLeapYear():boolean': (self) => isLeapYear(self.having('date').year),
      'isBefore(def):boolean': (self, other) => self.since(other) < 0,
      'isAfter(def):boolean': (self, other) => self.since(other) > 0,
      'isEqual(def):boolean': (self, other) => self.since(other) === 0,
      'before(def):boolean': (self, other) => self.since(other) < 0,
      'after(def):boolean': (self, other) => self.since(other) > 0,
      'getEpochSecond():long': FIELDS.INSTANT_SECONDS.read,
      'toEpochSecond():long': FIELDS.INSTANT_SECONDS.read,
      'toEpochSecond(ZoneId):long': (self, zone: ZoneId) => placed('ZonedDateTime', self, zone).time.seconds,
      'toEpochMilli():long': epochMillis,
      'getTime():long': epochMillis,
      'toEpochDay():long': FIELDS.EPOCH_DAY.read,
      'toSecondOfDay():int': FIELDS.SECOND_OF_DAY.read,
      'toNanoOfDay():long': FIELDS.NANO_OF_DAY.read,
      'getZone():ZoneId': (self) => new ZoneId(self.having('zone').zone),
      'getOffset():ZoneOffset': (self) => offsetOf(self.having('zone').offset),
      'toInstant(ZoneId):Instant': (self, zone: ZoneId) => converted('Instant', placed('ZonedDateTime', self, zone)),
      'atZone(ZoneId):ZonedDateTime': (self, zone: ZoneId) => placed('ZonedDateTime', self, zone),
      'atOffset(ZoneOffset):OffsetDateTime': (self, zone: ZoneId) => placed('OffsetDateTime', self, zone),
      'atZoneSameInstant(ZoneId):ZonedDateTime': (self, zone: ZoneId) => atInstant('ZonedDateTime', self, zone),
      'withZoneSameInstant(ZoneId):ZonedDateTime': (self, zone: ZoneId) => atInstant('ZonedDateTime', self, zone),
      'withOffsetSameInstant(ZoneOffset):OffsetDateTime': (self, zone: ZoneId) =>
        atInstant('OffsetDateTime', self, zone),
      'withZoneSameLocal(ZoneId):ZonedDateTime': ({ localSecond, time }, { zone }: ZoneId) =>
        new Temporal('ZonedDateTime', instantOfLocal(zone, localSecond, time.offset), time.nanos, zone),
      'withOffsetSameLocal(ZoneOffset):OffsetDateTime': ({ localSecond, time }, { zone }: ZoneId) =>
        fromLocal('OffsetDateTime', localSecond, time.nanos, zone),
      'atStartOfDay():LocalDateTime': (self) => onDate(self, 0),
      'atStartOfDay(ZoneId):ZonedDateTime': (self, zone: ZoneId) => placed('ZonedDateTime', onDate(self, 0), zone),
      'atTime(LocalTime):LocalDateTime': (self, { time }: Temporal) => onDate(self, time.seconds, time.nanos),
      'atTime(int,int):LocalDateTime': atClock,
      'atTime(int,int,int):LocalDateTime': atClock,
      'atTime(int,int,int,int):LocalDateTime': atClock,
      'atDate(LocalDate):LocalDateTime': ({ time }, date: Temporal) => onDate(date, time.seconds, time.nanos),
      'format(DateTimeFormatter):String': (self, formatter: Formatter) => formatter.print(self),
    }),
  }
}

function temporalClass(kind: TemporalKind, standardFormat: string, own: MethodTable): JavaClass {
  const parse = (text: string, formatter = new Formatter(standardFormat)): Temporal =>
    converted(kind, formatter.parse(text), 'DateTimeParseException')
  const now = (zone = new ZoneId(UTC)): Temporal => atInstant(kind, atEpochMillis('Instant', nowMillis()), zone)
  return {
    name: kind,
    parents: ['Temporal'],
    test: (value) => value instanceof Temporal && value.className === kind,
    constants: kind === 'Instant' ? statics({ 'EPOCH():Instant': () => new Temporal(kind, 0, 0) }) : undefined,
    statics: {
      [`parse(String):${kind}`]: parse,
      [`parse(String,DateTimeFormatter):${kind}`]: parse,
      [`from(Temporal):${kind}`]: (temporal: Temporal) => converted(kind, temporal),
      [`ofInstant(Instant,ZoneId):${kind}`]: (instant: Temporal, zone: ZoneId) => atInstant(kind, instant, zone),
      [`now():${kind}`]: now,
      [`now(ZoneId):${kind}`]: now,
      ...own,
    },
  }
}

function ofFields(year: number, month: number, day: number, hour = 0, minute = 0, second = 0, nanos = 0): Temporal {
  return fromLocal('LocalDateTime', localSecondOf(year, month, day, hour, minute, second), nanos)
}

function zonedCreators(kind: TemporalKind): MethodTable {
  return statics({
    'of(LocalDateTime,ZoneId):def': (local: Temporal, zone: ZoneId) => placed(kind, local, zone),
    'of(LocalDate,LocalTime,ZoneId):def': (date: Temporal, { time }: Temporal, zone: ZoneId) =>
      placed(kind, onDate(date, time.seconds, time.nanos), zone),
    'of(int,int,int,int,int,int,int,ZoneId):def': (year, month, day, hour, minute, second, nanos, zone: ZoneId) =>
      placed(kind, ofFields(year, month, day, hour, minute, second, nanos), zone),
  })
}

function ofEpochSecond(seconds: Whole, nanos: Whole = 0): Temporal {
  return atEpochNanos('Instant', BigInt(seconds) * NANOS_PER_SECOND + BigInt(nanos))
}

function ofClock(hour: number, minute: number, second = 0, nanos = 0): Temporal {
  return converted('LocalTime', ofFields(1970, 1, 1, hour, minute, second, nanos))
}

export function dateTimeClasses(): JavaClass[] {
  return [
    {
      name: 'Temporal',
      parents: ['TemporalAccessor', 'Comparable'],
      test: instanceOf(Temporal),
      methods: temporalMethods(),
    },
    { name: 'TemporalAccessor', test: instanceOf(Temporal) },
    temporalClass('ZonedDateTime', 'ISO_ZONED_DATE_TIME', zonedCreators('ZonedDateTime')),
    temporalClass('OffsetDateTime', 'ISO_OFFSET_DATE_TIME', zonedCreators('OffsetDateTime')),
    temporalClass(
      'Instant',
      'ISO_INSTANT',
      statics({
        'ofEpochMilli(long):Instant': (millis) => atEpochMillis('Instant', millis),
        'ofEpochSecond(long):Instant': ofEpochSecond,
        'ofEpochSecond(long,long):Instant': ofEpochSecond,
      }),
    ),
    temporalClass(
      'LocalDateTime',
      'ISO_LOCAL_DATE_TIME',
      statics({
        'of(LocalDate,LocalTime):LocalDateTime': (date: Temporal, { time }: Temporal) =>
          onDate(date, time.seconds, time.nanos),
        'of(int,int,int,int,int):LocalDateTime': ofFields,
        'of(int,int,int,int,int,int):LocalDateTime': ofFields,
        'of(int,int,int,int,int,int,int):LocalDateTime': ofFields,
        'ofEpochSecond(long,int,ZoneOffset):LocalDateTime': (seconds, nanos, zone: ZoneId) =>
          atInstant('LocalDateTime', ofEpochSecond(seconds, nanos), zone),
      }),
    ),
    temporalClass(
      'LocalDate',
      'ISO_LOCAL_DATE',
      statics({
        'of(int,int,int):LocalDate': (year, month, day) => fromLocal('LocalDate', localSecondOf(year, month, day), 0),
        'ofEpochDay(long):LocalDate': (day) => new Temporal('LocalDate', Number(day) * SECONDS_PER_DAY, 0),
      }),
    ),
    temporalClass(
      'LocalTime',
      'ISO_LOCAL_TIME',
      statics({
        'of(int,int):LocalTime': ofClock,
        'of(int,int,int):LocalTime': ofClock,
        'of(int,int,int,int):LocalTime': ofClock,
        'ofSecondOfDay(long):LocalTime': (second) =>
          new Temporal('LocalTime', inRange(Number(second), 0, SECONDS_PER_DAY - 1), 0),
      }),
    ),
    {
      name: 'Date',
      parents: ['Temporal'],
      test: (value) => value instanceof Temporal && value.className === 'Date',
      statics: statics({
        'new():Date': () => atEpochMillis('Date', nowMillis()),
        'new(long):Date': (millis) => atEpochMillis('Date', millis),
        'from(Instant):Date': (instant: Temporal) => atEpochMillis('Date', epochMillis(instant)),
      }),
    },
  ]
}
