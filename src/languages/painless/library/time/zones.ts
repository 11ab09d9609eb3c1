import { quoted } from '../../../../record/failure.js'
import type { Value } from '../../../../record/value.js'
import { MAX_OFFSET, offsetZone, UTC, type Zone, zoneOf } from '../../../dates/zone.js'
import { counted } from '../../runtime/budget.js'
import { asString } from '../../runtime/casts.js'
import { JavaSet } from '../../runtime/collections.js'
import { mapGet } from '../../runtime/maps.js'
import { ValueObject } from '../../runtime/objects.js'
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

// biome-ignore format: a table
const SHORT_IDS: Readonly<Record<string, string>> = {
  ACT: 'Australia/Darwin', AET: 'Australia/Sydney', AGT: 'America/Argentina/Buenos_Aires', ART: 'Africa/Cairo',
  AST: 'America/Anchorage', BET: 'America/Sao_Paulo', BST: 'Asia/Dhaka', CAT: 'Africa/Harare', CNT: 'America/St_Johns',
  CST: 'America/Chicago', CTT: 'Asia/Shanghai', EAT: 'Africa/Addis_Ababa', ECT: 'Europe/Paris', EST: '-05:00',
  HST: '-10:00', IET: 'America/Indiana/Indianapolis', IST: 'Asia/Kolkata', JST: 'Asia/Tokyo', MIT: 'Pacific/Apia',
  MST: '-07:00', NET: 'Asia/Yerevan', NST: 'Pacific/Auckland', PLT: 'Asia/Karachi', PNT: 'America/Phoenix',
  PRT: 'America/Puerto_Rico', PST: 'America/Los_Angeles', SST: 'Pacific/Guadalcanal', VST: 'Asia/Ho_Chi_Minh',
}

/** Whether the name is in the IANA database, unlike an offset or an abbreviation such as `PDT`. */
function isRegion(id: string): boolean {
  if (id === 'UTC' || id === 'GMT') return true
  const zone = /^[A-Z]/.test(id) ? zoneOf(id) : undefined
  return zone !== undefined && zone.fixedOffset === undefined
}

/** Scripts only ask it whether a name is known, and Intl lists just one of each zone's names. */
class AvailableZones extends JavaSet {
  override has(id: Value): boolean {
    return typeof id === 'string' && isRegion(id)
  }

  override unorderedNames(): string[] {
    return counted(Intl.supportedValuesOf('timeZone'))
  }

  override size(): number {
    return this.unorderedNames().length
  }
}

function zoneNamed(id: string): ZoneId {
  const zone = zoneOf(id)
  if (zone === undefined) throw dateTimeError(`unknown time zone ${quoted(id)}`, 'ZoneRulesException')
  return new ZoneId(zone)
}

/** `TimeZone` knows the short ids, takes an offset only after `GMT`, and gives GMT for any other name. */
function timeZoneNamed(id: string): ZoneId {
  if (Object.hasOwn(SHORT_IDS, id)) return zoneNamed(SHORT_IDS[id]!)
  return zoneNamed(isRegion(id) || (id.startsWith('GMT') && zoneOf(id) !== undefined) ? id : 'GMT')
}

export function offsetOf(seconds: number): ZoneId {
  return new ZoneId(offsetZone(inRange(seconds, -MAX_OFFSET, MAX_OFFSET)))
}

export function zoneClasses(): JavaClass[] {
  const zone: JavaClass = {
    name: 'ZoneId',
    test: instanceOf(ZoneId),
    constants: statics({ 'SHORT_IDS():Map': () => ({ ...SHORT_IDS }) }),
    statics: statics({
      'of(String):ZoneId': zoneNamed,
      'of(String,Map):ZoneId': (id, names) => zoneNamed(asString(mapGet(names, id) ?? id)),
      'from(Temporal):ZoneId': (temporal: Temporal) => new ZoneId(temporal.having('zone').zone),
      'systemDefault():ZoneId': () => zoneNamed('UTC'),
      'getAvailableZoneIds():Set': () => new AvailableZones(),
    }),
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
        'getTimeZone(def):ZoneId': (id) => (id instanceof ZoneId ? id : timeZoneNamed(asString(id))),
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
