import { codeOf, LazaretError } from '../support/errors.js'

export const CLEAR_LINE = '\r\x1b[K'

/** Control characters, and the marks that reorder text on screen. */
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu

/** Shows control characters as escapes, so that text cannot drive the terminal. In JSON text the escapes keep their meaning. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)
}

/** `toLocaleString` would first load ICU's number formats, which a short run would notice. */
export function formatCount(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',')
}

/** Text as one word of a shell command that the user may paste. */
export function shellWord(text: string): string {
  return /^[\w./:@+-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`
}

/** Prints data, and waits while the reader is behind. `false` means that the reader has gone, as `head` does. */
export function print(data: string | Uint8Array): Promise<boolean> {
  return new Promise((resolve, reject) => {
    process.stdout.write(data, (error) => {
      if (!error || codeOf(error) === 'EPIPE') resolve(!error)
      else reject(new LazaretError(`cannot write to standard output (${codeOf(error)})`))
    })
  })
}

export function printLine(line: string): Promise<boolean> {
  return print(`${line}\n`)
}
