import type { FailureClass, State } from '../contract.js'

export const REDACTED = '«redacted»'

export const CLASS_NAMES: Record<FailureClass, string> = {
  VALIDATION: 'Validation',
  TRANSFORM: 'Transform',
  TIMEOUT: 'Timeout',
  REJECTED: 'Rejected',
  TRANSIENT: 'Transient',
  UNKNOWN: 'Unknown',
}

export const STATE_NAMES: Record<State, string> = {
  PENDING_REVIEW: 'Pending',
  REPLAYING: 'Replaying',
  REPLAYED: 'Replayed',
  DISCARDED: 'Discarded',
}

export function number(value: number): string {
  return value.toLocaleString('en')
}

export function compact(value: number): string {
  return value.toLocaleString('en', { notation: 'compact', maximumFractionDigits: 1 })
}

export function plural(count: number, noun: string): string {
  return `${number(count)} ${noun}${count === 1 ? '' : 's'}`
}

/** Such as `45s`, `12m`, `3h 20m` or `2d 4h`. */
export function span(millis: number): string {
  const seconds = Math.max(0, Math.floor(millis / 1000))
  const minutes = Math.floor(seconds / 60)
  const hours = Math.floor(minutes / 60)
  const days = Math.floor(hours / 24)
  if (days > 1) return `${days}d ${hours % 24}h`
  if (hours > 0) return `${hours}h ${minutes % 60}m`
  return minutes > 0 ? `${minutes}m` : `${seconds}s`
}

export function age(time: string): string {
  return span(Date.now() - Date.parse(time))
}

/** UTC, as the command line shows it and as filters read it. */
export function moment(time: string | number): string {
  return `${new Date(time).toISOString().slice(0, 19).replace('T', ' ')} UTC`
}

/** The server's messages are written to follow a command's name. A stop after a command would be copied with it. */
export function sentence(message: string): string {
  const capitalised = message.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase())
  return /[.?]$|: lazaret [^;]*$/.test(message) ? capitalised : `${capitalised}.`
}

export function dotted(...parts: (string | false | null)[]): string {
  return parts.filter(Boolean).join(' · ')
}
