import type { BulkOptions } from './options.js'
import type { BulkRequest } from './request.js'

function isUntried({ isRetry, isPiece }: BulkRequest): boolean {
  return !isRetry && !isPiece
}

/** The requests that are waiting to be sent. */
export class RequestQueue {
  private readonly requests: BulkRequest[] = []
  private bytes = 0
  private records = 0

  constructor(private readonly options: BulkOptions) {}

  get length(): number {
    return this.requests.length
  }

  /** New records are let in beside a few failed requests, because they can show that the server works. */
  get hasRoom(): boolean {
    const { batch_size, batch_records } = this.options
    return this.bytes < 2 * batch_size && this.records < 2 * batch_records && !this.requests.some(isUntried)
  }

  get holdsOnlyRetries(): boolean {
    return this.requests.every(({ isRetry }) => isRetry)
  }

  add(requests: readonly BulkRequest[], goFirst = false): void {
    this.requests.splice(goFirst ? 0 : this.requests.length, 0, ...requests)
    for (const request of requests) this.weigh(request, 1)
  }

  /** The first in line, or with `untried` the first that has never failed. */
  take(untried = false): BulkRequest | undefined {
    const at = untried ? this.requests.findIndex(isUntried) : 0
    const request = at === -1 ? undefined : this.requests.splice(at, 1)[0]
    if (request !== undefined) this.weigh(request, -1)
    return request
  }

  private weigh({ size, records }: BulkRequest, sign: 1 | -1): void {
    this.bytes += sign * size
    this.records += sign * records.length
  }
}
