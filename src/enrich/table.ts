import type { Fields, Value } from '../record/value.js'
import { LazaretError } from '../support/errors.js'
import { type Key, type KeyType, keyOf } from './keys.js'
import type { EnrichPolicy } from './options.js'
import { type Range, RangeIndex, rangeOf } from './ranges.js'
import { type Row, valueAt } from './row.js'

interface RowRange extends Range {
  readonly row: number
}

const RANGE_TYPES: readonly KeyType[] = ['ip', 'double', 'date']
const NO_ROWS: readonly number[] = []

/** One copy of a policy's rows, indexed by key. */
export class Table {
  private readonly rows: Fields[] = []
  private readonly byKey = new Map<Key, number[]>()
  private readonly ranges: RowRange[] = []
  private rangeIndex: RangeIndex<RowRange> | undefined = undefined
  private type: KeyType | undefined

  constructor(private readonly policy: EnrichPolicy) {
    this.type = policy.key_type ?? (policy.type === 'match' ? 'keyword' : undefined)
  }

  get size(): number {
    return this.rows.length
  }

  get keyType(): KeyType {
    return this.type ?? 'keyword'
  }

  /** Throws a `LazaretError` for a row whose key is not of the policy's type. A row with no key is left out. */
  async load(rows: AsyncIterable<Row>): Promise<this> {
    const { type, match_field } = this.policy
    let keyless = 0
    for await (const { fields, place } of rows) {
      const keys = [valueAt(fields, match_field) ?? null].flat().filter((key) => key !== null)
      if (!keys.every((key) => (type === 'match' ? this.addKey(key) : this.addRange(key)))) {
        const expected =
          type === 'match'
            ? `a key of type ${this.type}`
            : `a range of ${this.type ?? 'ip, double or date'} values, such as low..high`
        throw new LazaretError(`"${match_field}" in ${place} is not ${expected}; correct it, or set key_type`)
      }
      if (keys.length > 0) this.rows.push(fields)
      else keyless++
    }
    if (keyless > 0 && this.size === 0) throw new LazaretError(`no row has "${match_field}"; correct match_field`)
    if (type === 'range') this.rangeIndex = new RangeIndex(this.ranges)
    return this
  }

  private addKey(value: Value): boolean {
    const key = keyOf(this.keyType, value)
    if (key === undefined) return false
    const rows = this.byKey.get(key)
    if (rows === undefined) this.byKey.set(key, [this.size])
    else if (rows.at(-1) !== this.size) rows.push(this.size)
    return true
  }

  private addRange(value: Value): boolean {
    this.type ??= RANGE_TYPES.find((type) => rangeOf(type, value) !== undefined)
    const range = this.type && rangeOf(this.type, value)
    if (range !== undefined) this.ranges.push({ ...range, row: this.size })
    return range !== undefined
  }

  private rowsFor(value: Value): readonly number[] | undefined {
    const key = keyOf(this.keyType, value)
    if (key === undefined) return undefined
    if (this.rangeIndex === undefined) return this.byKey.get(key) ?? NO_ROWS
    return inOrder(this.rangeIndex.holding(key).map(({ row }) => row))
  }

  /** The first rows, in the table's order, that match a key or any of a list. `undefined` for a key of the wrong type. */
  find(value: Value, limit: number): Fields[] | undefined {
    if (!Array.isArray(value))
      return this.rowsFor(value)
        ?.slice(0, limit)
        .map((row) => this.rows[row]!)
    const found: number[] = []
    for (const item of value) {
      const rows = item === null ? NO_ROWS : this.rowsFor(item)
      if (rows === undefined) return undefined
      found.push(...rows.slice(0, limit))
    }
    return inOrder(found)
      .slice(0, limit)
      .map((row) => this.rows[row]!)
  }
}

function inOrder(rows: number[]): number[] {
  return rows.length < 2 ? rows : [...new Set(rows)].sort((a, b) => a - b)
}
