import { civilDateOf, SECONDS_PER_DAY } from './calendar.js'
import type { Zone } from './zone.js'

export interface Instant {
  /** Since the epoch, rounded down. */
  readonly seconds: number
  /** From 0 to 999,999,999. */
  readonly nanos: number
}

/** About 285 million years. Beyond it, seconds are no longer exact. */
export const MAX_SECONDS = 9e15

export function instantOfMillis(millis: number): Instant {
  const seconds = Math.floor(millis / 1000)
  return { seconds, nanos: (millis - seconds * 1000) * 1e6 }
}

export function millisOf({ seconds, nanos }: Instant): number {
  return seconds * 1000 + Math.floor(nanos / 1e6)
}

/** An instant as the calendar and clocks of one zone show it. */
export class ZonedTime implements Instant {
  readonly offset: number
  readonly epochDay: number
  readonly year: number
  readonly month: number
  readonly day: number
  readonly hour: number
  readonly minute: number
  readonly second: number

  constructor(
    readonly seconds: number,
    readonly nanos: number,
    readonly zone: Zone,
  ) {
    this.offset = zone.offsetAt(seconds)
    this.epochDay = Math.floor((seconds + this.offset) / SECONDS_PER_DAY)
    const { year, month, day } = civilDateOf(this.epochDay)
    const secondOfDay = (seconds + this.offset - this.epochDay * SECONDS_PER_DAY) | 0
    this.year = year
    this.month = month
    this.day = day
    this.hour = (secondOfDay / 3600) | 0
    this.minute = ((secondOfDay / 60) | 0) % 60
    this.second = secondOfDay % 60
  }
}
