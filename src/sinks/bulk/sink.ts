import type { Writable } from 'node:stream'
import type { z } from 'zod'
import { type Cluster, connect } from '../../cluster/client.js'
import { type Batch, misuseOf } from '../../flow/batch.js'
import { highWaterMark } from '../../flow/options.js'
import { Sink } from '../../flow/sink.js'
import { parseOptions } from '../../support/parse-options.js'
import { Dispatcher } from './dispatcher.js'
import { bulkSinkOptions, refuseIndexInUrl, retryOptions } from './options.js'

export const bulkSinkSettings = bulkSinkOptions.extend({
  retry: retryOptions.prefault({}).describe('How it retries.'),
  high_water_mark: highWaterMark,
})

type Done = (error?: Error | null) => void

class BulkSink extends Sink {
  private readonly cluster: Cluster
  private readonly dispatcher: Dispatcher
  private waiting: { isReady(): boolean; done: Done } | undefined

  constructor(private readonly options: z.output<typeof bulkSinkSettings>) {
    super({ objectMode: true, highWaterMark: options.high_water_mark })
    this.cluster = connect(options)
    this.dispatcher = new Dispatcher(this.cluster, options, (error) =>
      error === undefined ? this.resume() : this.destroy(error),
    )
  }

  /** How full the retry buffer is, from 0 to 1. */
  get retryBufferFill(): number {
    return Math.min(1, this.dispatcher.retries.weight / this.options.retry.buffer)
  }

  override _write(batch: Batch, _encoding: string, done: Done): void {
    try {
      const misuse = misuseOf(batch, 'bulkSink')
      if (misuse !== undefined) throw misuse
      this.dispatcher.add(batch.ledger, batch.records, batch.flush)
    } catch (error) {
      done(error as Error)
      return
    }
    this.waiting = { isReady: () => this.dispatcher.hasRoom, done }
    this.resume()
  }

  override _final(done: Done): void {
    this.waiting = { isReady: () => this.dispatcher.isIdle, done }
    this.resume()
  }

  override _destroy(error: Error | null, done: Done): void {
    this.dispatcher.stop()
    const finish = (): void => done(error)
    this.cluster.close().then(finish, finish)
  }

  private resume(): void {
    const { waiting } = this
    if (waiting === undefined || !waiting.isReady()) return
    this.waiting = undefined
    waiting.done()
  }
}

/** Indexes records in Elasticsearch or OpenSearch. A record is delivered once the cluster has accepted it. */
export function bulkSink(options: z.input<typeof bulkSinkSettings>): Writable {
  const settings = parseOptions(bulkSinkSettings, options)
  refuseIndexInUrl(settings, options.index)
  return new BulkSink(settings)
}
