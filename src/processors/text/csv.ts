import { z } from 'zod'
import { defineProcessor, type Step } from '../../pipeline/processor.js'
import { type Failure, failed } from '../../record/failure.js'
import { field } from '../../record/field.js'
import type { IngestRecord } from '../../record/record.js'
import { deepCopy, type Value } from '../../record/value.js'
import { under } from '../../support/errors.js'
import { ignoreMissing, sourceField, withString } from '../reading.js'

const character = z.string().length(1, 'expected exactly one character')

/** Reads one line's cells in turn, by the engines' rules, which no CSV library shares. */
class CellReader {
  private line = ''
  private at = 0

  constructor(
    private readonly separator: string,
    private readonly quote: string,
    private readonly trims: boolean,
  ) {}

  start(line: string): void {
    this.line = line
    this.at = 0
  }

  /** `undefined` after the last cell. */
  next(): string | Failure | undefined {
    const { line } = this
    const start = this.at
    this.skipBlanks()
    // A last cell that is blank does not count as a cell.
    if (this.at >= line.length) return undefined
    if (line[this.at] === this.separator) {
      this.at++
      return ''
    }
    return line[this.at] === this.quote ? this.quotedCell() : this.plainCell(this.trims ? this.at : start)
  }

  private isBlank(at: number): boolean {
    const found = this.line[at]
    return (found === ' ' || found === '\t') && found !== this.separator && found !== this.quote
  }

  private skipBlanks(): void {
    while (this.isBlank(this.at)) this.at++
  }

  private mistake(problem: string): Failure {
    return failed('InvalidCsv', `${problem} at character [${this.at + 1}]`)
  }

  private plainCell(start: number): string | Failure {
    const { line, separator, quote } = this
    for (this.at++; this.at < line.length && line[this.at] !== separator; this.at++) {
      const found = line[this.at]
      if (found === quote || found === '\n' || found === '\r')
        return this.mistake('a quote or a line break inside an unquoted cell')
    }
    let end = this.at++
    // The engines leave the end of the line untrimmed.
    if (this.trims && end < line.length) while (end > start && this.isBlank(end - 1)) end--
    return line.slice(start, end)
  }

  private quotedCell(): string | Failure {
    const { line, quote } = this
    let end = line.indexOf(quote, this.at + 1)
    while (end >= 0 && line[end + 1] === quote) end = line.indexOf(quote, end + 2)
    if (end < 0) return this.mistake('an unmatched quote')
    const cell = line.slice(this.at + 1, end)
    this.at = end + 1
    this.skipBlanks()
    if (this.at < line.length && line[this.at] !== this.separator) return this.mistake('text after a quoted cell')
    this.at++
    return cell.includes(quote) ? cell.split(quote + quote).join(quote) : cell
  }
}

export const csvProcessor = defineProcessor({
  name: 'csv',
  summary: 'Puts the cells of one CSV line into fields. Cells beyond the last field are ignored.',
  options: z.object({
    field: sourceField,
    target_fields: z
      .array(z.string())
      .min(1, 'the list of fields cannot be empty; add a field')
      .describe('A field for each cell, in order.'),
    separator: character.default(',').describe('The character between cells.'),
    quote: character.default('"').describe('The character around a cell that holds a separator.'),
    trim: z.boolean().default(false).describe('Remove spaces and tabs around unquoted cells.'),
    empty_value: z.custom<Value>().optional().describe('The value for an empty cell. By default its field is not set.'),
    ignore_missing: ignoreMissing,
  }),
  create(options): Step {
    const targets = options.target_fields.map((path, i) => under(['target_fields', i], () => field(path)))
    const cells = new CellReader(options.separator, options.quote, options.trim)
    const emptyValue = options.empty_value ?? undefined
    return withString(options, (line: string, record: IngestRecord) => {
      cells.start(line)
      for (const target of targets) {
        const cell = cells.next()
        if (typeof cell !== 'string') return cell
        const value = cell === '' ? emptyValue : cell
        const failure = value === undefined ? undefined : target.set(record, deepCopy(value))
        if (failure !== undefined) return failure
      }
      return undefined
    })
  },
})
