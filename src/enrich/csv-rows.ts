import { Readable } from 'node:stream'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { CsvError, type Options, parse } from 'csv-parse'
import { parse as parseAll } from 'csv-parse/sync'
import type { Fields } from '../record/value.js'
import { LazaretError } from '../support/errors.js'
import { suggest } from '../support/suggest.js'
import { putAt, type Row } from './row.js'

const DELIMITERS = [',', ';', '\t', '|']
const CHUNK_BYTES = 2 ** 16

const DIALECT: Options = {
  bom: true,
  trim: true,
  relax_column_count: true,
  relax_quotes: true,
  record_delimiter: ['\r\n', '\n', '\r'],
}

function hasColumn(header: readonly string[], name: string): boolean {
  return header.some((column) => column === name || column.startsWith(`${name}.`))
}

/** A header that says `ID` serves a policy that says `id`. */
function respelt(header: string[], names: readonly string[]): string[] {
  const absent = names.filter((name) => !header.includes(name))
  return header.map((column) => absent.find((name) => name.toLowerCase() === column.toLowerCase()) ?? column)
}

interface Layout {
  delimiter: string
  header: string[]
  /** How many records come before the header: a title, or Excel's `sep=` line. */
  above: number
}

/** The header is the first row that names the key's column, under the delimiter that gives it most columns. */
function layoutOf(bytes: Buffer, [key, ...others]: readonly [string, ...string[]]): Layout {
  const layouts = DELIMITERS.map((delimiter) => {
    const records = parseAll(bytes.subarray(0, CHUNK_BYTES), {
      ...DIALECT,
      delimiter,
      to: 50,
      skip_records_with_error: true,
    }).map((record) => respelt(record, [key, ...others]))
    const above = records.findIndex((record) => hasColumn(record, key))
    return { delimiter, above, header: records[Math.max(above, 0)] ?? [] }
  })
  const [layout] = layouts.sort(
    (a, b) => Number(b.above >= 0) - Number(a.above >= 0) || b.header.length - a.header.length,
  )
  const columns = layout!.header.filter((column) => column !== '')
  if (columns.length === 0) throw new LazaretError(`it has no header row; add one that names "${key}"`)
  const missing = [key, ...others].find((name) => !hasColumn(columns, name))
  if (missing !== undefined)
    throw new LazaretError(`its header has no column "${missing}"; ${suggest(missing, columns)}`)
  const repeated = columns.find((column, i) => columns.indexOf(column) !== i)
  if (repeated !== undefined) throw new LazaretError(`its header has two columns "${repeated}"; rename one`)
  return layout!
}

/** Lets records and heartbeats through while a large table loads. */
async function* chunksOf(bytes: Buffer): AsyncGenerator<Buffer> {
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
    yield bytes.subarray(start, start + CHUNK_BYTES)
    await nextTurn()
  }
}

/** Cells stay text, and an empty one is left out. `columns` must all be there, and the first is the key's. */
export async function* csvRows(bytes: Buffer, columns: readonly [string, ...string[]]): AsyncGenerator<Row> {
  const { delimiter, header, above } = layoutOf(bytes, columns)
  let number = 0
  try {
    for await (const cells of Readable.from(chunksOf(bytes)).pipe(parse({ ...DIALECT, delimiter })) as AsyncIterable<
      string[]
    >) {
      if (++number <= above + 1) continue
      const fields: Fields = {}
      cells.forEach((cell, i) => {
        if (cell === '' || header[i] === '') return
        if (i >= header.length)
          throw new LazaretError(
            `row ${number} has more cells than the header; quote any cell that holds the delimiter`,
          )
        putAt(fields, header[i]!, cell)
      })
      if (cells.some((cell) => cell !== '')) yield { fields, place: `row ${number}` }
    }
  } catch (error) {
    // The parser's own message quotes the table, which may not go to a log.
    throw error instanceof CsvError
      ? new LazaretError(`a quote is out of place by line ${error.lines}; close or double it`)
      : error
  }
}
