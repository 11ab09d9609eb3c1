import { memoize } from '../../support/memoize.js'
import { matchAt } from '../regex/match-at.js'
import { ABBREVIATIONS, type Abbreviation, NAMES_BEYOND_INTL, REGIONS } from './abbreviations.js'
import { epochDayOf, SECONDS_PER_DAY } from './calendar.js'
import { digitAt, digitsAt, type Element, NO_MATCH } from './elements.js'
import { type DateParts, Part } from './parts.js'
import type { ZonedTime } from './time.js'
import { MAX_OFFSET, offsetText, zoneOf } from './zone.js'

interface OffsetStyle {
  /** What stands for no offset. */
  readonly zero: string
  readonly separator: '' | ':'
  readonly needsMinutes: boolean
  readonly allowsSeconds: boolean
}

/** The minutes or seconds after `separator` at `at`, or -1. */
function sixtieths(text: string, at: number, separator: string): number {
  if (separator !== '' && text.charCodeAt(at) !== 0x3a) return -1
  const value = digitsAt(text, at + separator.length, at + separator.length + 2)
  return value < 60 ? value : -1
}

export function offset({ zero, separator, needsMinutes, allowsSeconds }: OffsetStyle): Element {
  const step = separator.length + 2
  return {
    read(text, at, parts): number {
      const sign = at < text.length ? text.charCodeAt(at) : 0
      if (sign !== 0x2b && sign !== 0x2d) {
        return text.startsWith(zero, at) && parts.set(Part.offset, 0) ? at + zero.length : NO_MATCH
      }
      const hours = digitsAt(text, at + 1, at + 3)
      const minutes = sixtieths(text, at + 3, separator)
      if (hours < 0 || (minutes < 0 && needsMinutes)) return NO_MATCH
      const seconds = allowsSeconds && minutes >= 0 ? sixtieths(text, at + 3 + step, separator) : -1
      const size = hours * 3600 + Math.max(minutes, 0) * 60 + Math.max(seconds, 0)
      if (size > MAX_OFFSET || !parts.set(Part.offset, sign === 0x2d ? 0 - size : size)) return NO_MATCH
      return at + 3 + (minutes < 0 ? 0 : step) + (seconds < 0 ? 0 : step)
    },
    print(time): string {
      if (time.offset === 0) return zero
      const text = offsetText(time.offset).slice(0, allowsSeconds ? 9 : 6)
      const shown = !needsMinutes && text.slice(3) === ':00' ? text.slice(0, 3) : text
      return separator === '' ? shown.replaceAll(':', '') : shown
    },
  }
}

const ISO_STYLE: OffsetStyle = { zero: 'Z', separator: ':', needsMinutes: true, allowsSeconds: true }

export const isoOffset: Element = offset(ISO_STYLE)
const compactOffset = offset({ zero: 'Z', separator: '', needsMinutes: false, allowsSeconds: false })

/** `GMT+8`, or in full `GMT+08:00`. */
export function gmtOffset(isFull: boolean): Element {
  const shape = isFull ? /GMT(?:([+-])(\d\d)((?::\d\d){1,2}))?/y : /GMT(?:([+-])(\d\d?)((?::\d\d){0,2}))?/y
  return {
    read(text, at, parts): number {
      const [whole, sign = '+', hours = '0', rest = ''] = matchAt(shape, text, at) ?? []
      const value = zoneOf(sign + hours.padStart(2, '0') + rest)?.fixedOffset
      return whole !== undefined && value !== undefined && parts.set(Part.offset, value) ? at + whole.length : NO_MATCH
    },
    print(time): string {
      if (time.offset === 0) return 'GMT'
      return `GMT${isFull ? offsetText(time.offset) : offsetText(time.offset).replace(/(?<=^.)0|:00$/g, '')}`
    },
  }
}

function setZone(parts: DateParts, id: string): boolean {
  parts.zone = zoneOf(id)
  return parts.zone !== undefined && parts.set(Part.zone, 0)
}

const PREFIXED_OFFSET = /(?:UTC|GMT|UT)(?:[+-]\d\d?(?::?\d\d){0,2}|(?!\w))/y
const ZONE_NAME = /[A-Za-z][A-Za-z\d]{0,15}(?:\/[A-Za-z][\w+-]{0,30}){0,2}/y

function readZone(text: string, at: number, parts: DateParts, allowsAbbreviation: boolean): number {
  if (at >= text.length || digitAt(text, at) >= 0) return NO_MATCH
  const first = text[at]
  if (first === '+' || first === '-' || (first === 'Z' && !text.startsWith('Zulu', at))) {
    const end = isoOffset.read(text, at, parts)
    return end === NO_MATCH ? compactOffset.read(text, at, parts) : end
  }
  const name = (matchAt(PREFIXED_OFFSET, text, at) ?? matchAt(ZONE_NAME, text, at))?.[0]
  if (name === undefined) return NO_MATCH
  const abbreviation = ABBREVIATIONS.get(name)
  if (abbreviation !== undefined && allowsAbbreviation) {
    parts.abbreviation = abbreviation
    parts.set(Part.abbreviation, 0)
    return at + name.length
  }
  return name !== 'z' && setZone(parts, name) ? at + name.length : NO_MATCH
}

/** An offset in any ISO form, or a zone's id. */
export const zoneId: Element = {
  read: (text, at, parts) => readZone(text, at, parts, false),
  print: (time) => time.zone.id,
}

const nameFormat = memoize((key: string) => {
  const [timeZone, locale, timeZoneName] = key.split(' ') as [string, string, 'short' | 'long']
  return new Intl.DateTimeFormat(locale, { timeZone, timeZoneName })
})

function intlName(id: string, millis: number, locale: string, width: 'short' | 'long'): string {
  const parts = nameFormat(`${id} ${locale} ${width}`).formatToParts(Math.max(-8e15, Math.min(millis, 8e15)))
  return parts.find(({ type }) => type === 'timeZoneName')!.value
}

/** Each English locale has abbreviations for its own part of the world only. */
const ABBREVIATING_LOCALES = ['en-US', 'en-GB', 'en-AU', 'en-IN', 'en-ZA', 'en-HK', 'en-CA', 'ja']

function shortName({ zone, seconds, offset, year }: ZonedTime): string {
  if (zone.fixedOffset !== undefined) return zone.id
  if (Object.hasOwn(NAMES_BEYOND_INTL, zone.id)) {
    const isSummer = offset > zone.offsetAt(epochDayOf(year, 1, 1) * SECONDS_PER_DAY)
    return NAMES_BEYOND_INTL[zone.id]!.at(isSummer ? -1 : 0)!
  }
  for (const locale of ABBREVIATING_LOCALES) {
    const name = intlName(zone.id, seconds * 1000, locale, 'short')
    if (!/^GMT./.test(name)) return name
  }
  return `GMT${offsetText(zone.offsetAt(seconds))}`
}

/** `CEST`, or anything that `zoneId` reads. */
export const shortZoneName: Element = {
  read: (text, at, parts) => readZone(text, at, parts, true),
  print: shortName,
}

const longNamesIn = memoize((locale: string): [name: string, meaning: Abbreviation][] => {
  const meanings = new Map<string, Abbreviation>()
  for (const id of ['Etc/UTC', ...Object.keys(REGIONS), ...Intl.supportedValuesOf('timeZone')]) {
    const region = Object.hasOwn(REGIONS, id) ? id : undefined
    for (const millis of [Date.UTC(2025, 0, 15), Date.UTC(2025, 6, 15)]) {
      const name = intlName(id, millis, locale, 'long')
      // Windows writes `Mountain Standard Time` all year for Denver.
      if (!meanings.has(name))
        meanings.set(name, { offsets: [zoneOf(id)?.offsetAt(millis / 1000) ?? 0], region, followsRegion: true })
    }
  }
  return [...meanings].sort(([a], [b]) => b.length - a.length)
})

/** `Central European Summer Time`, or anything that `shortZoneName` reads. */
export function longZoneName(locale: string): Element {
  const names = longNamesIn(locale)
  return {
    read(text, at, parts): number {
      const found = names.find(([name]) => text.startsWith(name, at))
      if (found === undefined) return readZone(text, at, parts, true)
      parts.abbreviation = found[1]
      parts.set(Part.abbreviation, 0)
      return at + found[0].length
    },
    print: ({ zone, seconds }) =>
      zone.fixedOffset === undefined || zone.id === 'UTC' ? intlName(zone.id, seconds * 1000, locale, 'long') : zone.id,
  }
}
