import type { DeadLetter } from '../../record/dead-letter.js'
import { DROPPED } from '../../record/receipt.js'
import type { IngestRecord } from '../../record/record.js'
import type { Value } from '../../record/value.js'
import type { Action } from './action.js'

const STATUS_ONLY = /^(?:took|errors|items\.[^.]+\.(?:status|error|failure_store)(?:\..*)?)$/

/** Whether a `filter_path` asks for no more than each item's status and error, as the Beats' and Logstash's do. */
export function wantsStatusOnly(filterPath: string | null): boolean {
  return filterPath?.split(',').every((path) => STATUS_ONLY.test(path.trim())) ?? false
}

/** The longest index name and id that a cluster takes. Longer ones are not echoed for each item. */
const LONGEST_NAME = 512

function nameOf(value: Value | undefined): string | undefined {
  return typeof value === 'string' ? value.slice(0, LONGEST_NAME) : undefined
}

/** The response to one `_bulk` request. It is built as text, because most items differ only in their id. */
export class BulkAnswer {
  private readonly items: (string | undefined)[]
  private hasErrors = false
  private last = { name: '', index: undefined as Value | undefined, outcome: -1, head: '' }

  constructor(
    size: number,
    readonly isBrief: boolean,
  ) {
    this.items = new Array<string>(size)
  }

  refused(item: number, { name, requested, refusal }: Action): void {
    this.hasErrors = true
    const error = { type: 'illegal_argument_exception', reason: refusal }
    this.items[item] = JSON.stringify({
      [name]: { _index: nameOf(requested.index) ?? '', _id: nameOf(requested.id), status: 400, error },
    })
  }

  /** A success, as with Elasticsearch's failure store: the record is safe, so the client must not send it again. */
  quarantined(item: number, { name }: Action, { id, eventId, target, failureClass, code }: DeadLetter): void {
    const quarantined = { id, failure_class: failureClass, code }
    const result = name === 'delete' ? { status: 200, result: 'noop' } : { status: 201, result: 'created' }
    this.items[item] = JSON.stringify({
      [name]: { _index: target.index ?? '', _id: eventId, ...result, failure_store: 'used', quarantined },
    })
  }

  /** Delivered or dropped. A brief answer needs no record. */
  settled(item: number, { name }: Action, outcome: number, record: IngestRecord | undefined, derivedId: string): void {
    const index = record?.index
    if (name !== this.last.name || outcome !== this.last.outcome || index !== this.last.index) {
      const [status, result] =
        outcome === DROPPED ? [200, 'noop'] : name === 'delete' ? [200, 'deleted'] : [201, 'created']
      const rest = this.isBrief ? '}}' : `,"result":"${result}","_index":${JSON.stringify(nameOf(index) ?? '')},"_id":`
      this.last = { name, index, outcome, head: [`{"${name}":{"status":`, status, rest].join('') }
    }
    const id = nameOf(record?.id)
    if (this.isBrief) this.items[item] = this.last.head
    else this.items[item] = `${this.last.head}${id === undefined ? `"${derivedId}"` : JSON.stringify(id)}}}`
  }

  /** Joins a run of answered items, which take several times their size while they are apart. */
  pack(first: number, last: number): void {
    this.items[first] = this.items.slice(first, last + 1).join(',')
    this.items.fill(undefined, first + 1, last + 1)
  }

  text(tookMillis: number): string {
    return `{"took":${Math.round(tookMillis)},"errors":${this.hasErrors},"items":[${this.items.filter(Boolean).join(',')}]}`
  }
}
