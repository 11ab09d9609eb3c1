import { isUtf8 } from 'node:buffer'
import { readFile, stat } from 'node:fs/promises'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { Failure } from '../record/failure.js'
import { parseJson } from '../record/json-reader.js'
import { isFields } from '../record/value.js'
import { LazaretError } from '../support/errors.js'
import type { EnrichPolicy } from './options.js'
import { type Row, withOnly } from './row.js'

const MAX_FILE_BYTES = 256 * 2 ** 20
const LINES_PER_TURN = 1000

async function* jsonRows(bytes: Buffer): AsyncGenerator<Row> {
  let number = 0
  for (const line of new TextDecoder().decode(bytes).split('\n')) {
    if (++number % LINES_PER_TURN === 0) await nextTurn()
    if (line.trim() === '') continue
    const fields = parseJson(line)
    if (fields instanceof Failure || !isFields(fields)) {
      throw new LazaretError(`line ${number} is not a JSON object; write one on each line, or name a CSV file *.csv`)
    }
    yield { fields, place: `line ${number}` }
  }
}

export async function* fileRows(path: string, { match_field, enrich_fields }: EnrichPolicy): AsyncGenerator<Row> {
  if ((await stat(path)).size > MAX_FILE_BYTES)
    throw new LazaretError('it is over the limit of 256 MB; leave out rows or columns')
  const bytes = await readFile(path)
  if (!isUtf8(bytes)) throw new LazaretError('it is not UTF-8; save it again as UTF-8 ("CSV UTF-8" in a spreadsheet)')
  const columns: [string, ...string[]] = [match_field, ...(enrich_fields ?? [])]
  const rows = /\.(?:csv|tsv|txt)$/i.test(path)
    ? (await import('./csv-rows.js')).csvRows(bytes, columns)
    : jsonRows(bytes)
  for await (const row of rows)
    yield enrich_fields === undefined ? row : { ...row, fields: withOnly(row.fields, columns) }
}
