import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Bench } from './bench.js'

/** A file of one record to a line, and what a correct run makes of it. */
export interface Input {
  readonly path: string
  readonly format: 'lines' | 'json'
  readonly records: number
  /** How many of the records must fail. */
  readonly malformed: number
}

export interface LineMaker {
  readonly format?: Input['format']
  line(random: Random, index: number): string
  /** Every `every`th record comes from this `line` instead, and must fail. */
  readonly malformed?: { readonly every: number; line(random: Random, index: number): string }
}

/** A seeded xorshift generator, so that every run reads the same bytes. */
export class Random {
  constructor(private state = 0x2545f491) {}

  /** An integer from 0 up to, but not including, `limit`. */
  below(limit: number): number {
    this.state ^= this.state << 13
    this.state ^= this.state >>> 17
    this.state ^= this.state << 5
    return Math.floor(((this.state >>> 0) / 2 ** 32) * limit)
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)]!
  }
}

const LINES_PER_WRITE = 10_000

export function* generateLines(maker: LineMaker, records: number): Iterable<string> {
  const random = new Random()
  const { malformed } = maker
  for (let index = 0; index < records; index++) {
    yield (malformed && (index + 1) % malformed.every === 0 ? malformed : maker).line(random, index)
  }
}

function* inChunks(lines: Iterable<string>): Iterable<string> {
  let chunk = ''
  let count = 0
  for (const line of lines) {
    chunk += `${line}\n`
    if (++count % LINES_PER_WRITE > 0) continue
    yield chunk
    chunk = ''
  }
  yield chunk
}

/** Writes `fullSize` records, or fewer under `--scale`. */
export async function writeInput(bench: Bench, maker: LineMaker, fullSize: number): Promise<Input> {
  const records = bench.scaled(fullSize)
  const path = join(bench.folder(), 'input.log')
  await writeFile(path, inChunks(generateLines(maker, records)))
  const malformed = maker.malformed ? Math.floor(records / maker.malformed.every) : 0
  return { path, format: maker.format ?? 'lines', records, malformed }
}
