import { quoted } from '../../../../record/failure.js'
import { MAX_OFFSET, offsetZone, UTC, type Zone, zoneOf } from '../../../dates/zone.js'
import { ValueObject } from '../../runtime/objects.js'
import { show } from '../../runtime/text.js'
import { aliases, instanceOf, type JavaClass, methods, statics } from '../declare.js'
import { dateTimeError, inRange, type Temporal } from './temporal.js'

export class ZoneId extends ValueObject {
  readonly className = 'ZoneId'

  constructor(readonly zone: Zone) {
    super()
  }

  override toString(): string {
    return this.zone.id
  }
}

function zoneNamed(id: string): ZoneId {
  const zone = zoneOf(id)
  if (zone === undefined) throw dateTimeError(`unknown time zone ${quoted(id)}`, 'ZoneRulesException')
  return new ZoneId(zone)
}

export function offsetOf(seconds: number): ZoneId {
  return new ZoneId(offsetZone(inRange(seconds, -MAX_OFFSET, MAX_OFFSET)))
}

export function zoneClasses(): JavaClass[] {
  const zone: JavaClass = {
    name: 'ZoneId',
    test: instanceOf(ZoneId),
    statics: statics({ 'of(String):ZoneId': zoneNamed, 'systemDefault():ZoneId': () => zoneNamed('UTC') }),
    methods: methods<ZoneId>()({
      'getId():String': ({ zone }) => zone.id,
      'getID():String': ({ zone }) => zone.id,
      'getTotalSeconds():int': ({ zone }) => {
        if (zone.fixedOffset === undefined) throw dateTimeError('a region has no fixed offset')
        return zone.fixedOffset
      },
      'normalized():ZoneId': (self) => (self.zone.fixedOffset === undefined ? self : offsetOf(self.zone.fixedOffset)),
      'getRules():ZoneId': (self) => self,
      'toZoneId():ZoneId': (self) => self,
      'getOffset(Instant):ZoneId': ({ zone }, { time }: Temporal) => offsetOf(zone.offsetAt(time.seconds)),
    }),
  }
  return [
    zone,
    ...aliases(zone, 'ZoneRules'),
    ...aliases(
      zone,
      'TimeZone',
      statics({
        // Java gives GMT for a name that it does not know.
        'getTimeZone(def):ZoneId': (id) => zoneNamed(zoneOf(show(id)) === undefined ? 'GMT' : show(id)),
        'getDefault():ZoneId': () => zoneNamed('UTC'),
      }),
    ),
    {
      name: 'ZoneOffset',
      parents: ['ZoneId'],
      test: (value) => value instanceof ZoneId && value.zone.fixedOffset !== undefined,
      constants: statics({ 'UTC():ZoneOffset': () => new ZoneId(UTC) }),
      statics: statics({
        'of(String):ZoneOffset': (id) => {
          if (!/^(?:Z$|[+-])/.test(id)) throw dateTimeError(`${quoted(id)} is not an offset`)
          return zoneNamed(id)
        },
        'ofHours(int):ZoneOffset': (hours) => offsetOf(hours * 3600),
        'ofHoursMinutes(int,int):ZoneOffset': (hours, minutes) => offsetOf(hours * 3600 + minutes * 60),
        'ofTotalSeconds(int):ZoneOffset': offsetOf,
      }),
    },
  ]
}
