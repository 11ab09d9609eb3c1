import { FatalError } from '../../support/errors.js'

/** The input cannot be read as lines. Other files are read all the same. */
export class UnreadableError extends FatalError {}

/** By their first bytes, in hex. Cut at its newline bytes, UTF-16 would pass for UTF-8 with a NUL between the letters. */
const FOREIGN_FORMATS: readonly [start: RegExp, what: string][] = [
  [/^(?:fffe|feff)/, 'UTF-16 text; convert it with: iconv -f utf-16 -t utf-8'],
  [/^(?:(?:[2-7].|0[9ad])00){4}/, 'UTF-16 text; convert it with: iconv -f utf-16le -t utf-8'],
  [/^(?:00(?:[2-7].|0[9ad])){4}/, 'UTF-16 text; convert it with: iconv -f utf-16be -t utf-8'],
  [/^1f8b08/, 'gzip data; unpack it with: gzip -dc'],
  [/^28b52ffd/, 'zstd data; unpack it with: zstd -dc'],
  [/^fd377a585a00/, 'xz data; unpack it with: xz -dc'],
  [/^425a683.314159265359/, 'bzip2 data; unpack it with: bzip2 -dc'],
  [/^04224d18/, 'lz4 data; unpack it with: lz4 -dc'],
  [/^504b0304/, 'a zip archive; unpack it with: unzip -p'],
]

/** Throws for input whose lines would all be nonsense. */
export function refuseForeignFormat(firstChunk: Buffer): void {
  const hex = firstChunk.toString('hex', 0, 10)
  const what = FOREIGN_FORMATS.find(([start]) => start.test(hex))?.[1]
  if (what !== undefined) throw new UnreadableError(`it is ${what}`)
}
