import type { FailureClass, RecordView, State } from '../contract.js'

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
  const [minutes, hours, days] = [60, 3600, 86_400].map((unit) => Math.floor(seconds / unit)) as [
    number,
    number,
    number,
  ]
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

/** The server's messages are written to follow a command's name. */
export function sentence(message: string): string {
  return `${message.replace(/^[a-z]+ /, (word) => word[0]!.toUpperCase() + word.slice(1))}${/[.?]$|: lazaret [^;]*$/.test(message) ? '' : '.'}`
}

export function coordinates(source: RecordView['source']): [label: string, value: string][] {
  const { type, ...parts } = source
  return [
    ['Type', type],
    ...Object.entries(parts).map(([key, value]): [string, string] => [
      key[0]!.toUpperCase() + key.slice(1),
      key === 'timestamp' && Number(value) > 0 && Number(value) < 8.64e15 ? moment(Number(value)) : String(value),
    ]),
  ]
}
