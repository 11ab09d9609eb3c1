import { isAscii } from 'node:buffer'
import { HttpError } from '../../listener/http.js'
import { type Action, type Defaults, malformedLine, NOT_ASCII, parseAction } from './action.js'

/** Each item costs memory and a line of the answer, however short it is. */
const MAX_ITEMS = 1_000_000
const MAX_ACTION_LENGTH = 64 * 1024
/** A shipper takes turns among a few action lines, or else gives each item an id, and then none repeats. */
const REMEMBERED_ACTIONS = 32
const BYTE_ORDER_MARK = '\xef\xbb\xbf'

function isBlank(code: number): boolean {
  return code === 0x0a || code === 0x0d || code === 0x20 || code === 0x09
}

/** The items of a `_bulk` body. Only the action lines are parsed here, and each distinct one once. */
export class BulkBody {
  readonly actions: Action[] = []
  /** One character for each byte, so that it is both quick to search and exact. */
  private readonly latin1: string
  private readonly isAscii: boolean
  /** The start and the end of each item's record. For a delete, that is its action line. */
  private readonly bounds: number[] = []

  constructor(bytes: Buffer, defaults: Defaults) {
    this.latin1 = bytes.toString('latin1')
    this.isAscii = isAscii(bytes)
    this.scan(defaults)
    if (this.actions.length === 0) throw new HttpError(400, 'the request body holds no actions')
  }

  sizeOf(item: number): number {
    return this.bounds[2 * item + 1]! - this.bounds[2 * item]!
  }

  bytes(item: number): Buffer {
    return Buffer.from(this.slice(item), 'latin1')
  }

  /** `undefined` where the bytes need decoding. */
  text(item: number): string | undefined {
    const text = this.slice(item)
    return this.isAscii || !NOT_ASCII.test(text) ? text : undefined
  }

  private slice(item: number): string {
    return this.latin1.slice(this.bounds[2 * item]!, this.bounds[2 * item + 1]!)
  }

  private lineEnd(start: number): number {
    const end = this.latin1.indexOf('\n', start)
    return end < 0 ? this.latin1.length : end
  }

  private scan(defaults: Defaults): void {
    const { latin1, actions, bounds } = this
    const known = new Map<string, Action>()
    let lastLine: string | undefined
    let action: Action | undefined
    let end = latin1.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length - 1 : -1
    for (let lineNumber = 1; end + 1 < latin1.length; lineNumber++) {
      let start = end + 1
      for (let code = latin1.charCodeAt(start); isBlank(code); code = latin1.charCodeAt(++start)) {
        if (code === 0x0a) lineNumber++
      }
      if (start === latin1.length) return
      end = this.lineEnd(start)
      const line = latin1.slice(start, end)
      if (line !== lastLine) {
        if (line.length > MAX_ACTION_LENGTH) throw malformedLine(lineNumber, 'it is too long for an action')
        const isRepetitive = known.size < REMEMBERED_ACTIONS
        action = (isRepetitive ? known.get(line) : undefined) ?? parseAction(line, lineNumber, defaults)
        if (isRepetitive) known.set(line, action)
        lastLine = line
      }
      if (action!.name !== 'delete') {
        start = end + 1
        if (start >= latin1.length) throw malformedLine(lineNumber, 'no document follows it')
        end = this.lineEnd(start)
        lineNumber++
      }
      bounds.push(start, latin1.charCodeAt(end - 1) === 0x0d ? end - 1 : end)
      if (actions.push(action!) > MAX_ITEMS)
        throw new HttpError(413, `the request has over ${MAX_ITEMS} items; send fewer at a time`)
    }
  }
}
