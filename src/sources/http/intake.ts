import { expand, readRawBody } from '../../listener/http.js'
import type { Exchange } from '../../listener/listener.js'
import { tooBusy } from './errors.js'

/** What a request counts for beside its body, which bounds the number of small ones. */
const REQUEST_OVERHEAD = 64 * 1024

/** Reads request bodies, and bounds the memory that all unanswered requests hold between them. */
export class Intake {
  private held = 0
  private expanding: Promise<unknown> = Promise.resolve()

  constructor(private readonly capacity: number) {}

  /** The body counts against the capacity until its response closes. */
  async read({ request, response }: Exchange, limit: number): Promise<Buffer> {
    let own = 0
    const reserve = (bytes: number): void => {
      if (response.closed || (this.held > own && this.held + bytes > this.capacity)) throw tooBusy()
      this.held += bytes
      own += bytes
    }
    response.once('close', () => {
      this.held -= own
    })
    reserve(REQUEST_OVERHEAD)
    const raw = await readRawBody(request, limit, reserve)
    if (request.headers['content-encoding'] === undefined) return raw
    // One at a time, because a body's size is known only once it has been expanded.
    const expanded = this.expanding.then(() => expand(request, raw, limit))
    this.expanding = expanded.then(
      () => {},
      () => {},
    )
    const body = await expanded
    reserve(body.length - raw.length)
    return body
  }
}
