import { type ChildProcess, fork } from 'node:child_process'
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { LOOPBACK } from '../../scripts/services/server.js'
import { LazaretError } from '../../src/support/errors.js'

const STALL_MS = 60_000

/** A `_bulk` endpoint that only counts documents. It has its own process, so its work is nobody's CPU time. */
export class BulkEndpoint {
  readonly url: string

  private constructor(
    private readonly child: ChildProcess,
    readonly port: number,
  ) {
    this.url = `http://${LOOPBACK}:${port}`
  }

  static async start(): Promise<BulkEndpoint> {
    const child = fork(new URL('./bulk-server.ts', import.meta.url))
    const [port] = await once(child, 'message', { signal: AbortSignal.timeout(STALL_MS) })
    return new BulkEndpoint(child, port)
  }

  async count(): Promise<number> {
    return Number(await (await fetch(`${this.url}/_received`)).text())
  }

  async reset(): Promise<void> {
    await (await fetch(`${this.url}/_received`, { method: 'DELETE' })).text()
  }

  /** Waits for a sender that never exits by itself. Rejects if the count stops short. */
  async received(documents: number, signal?: AbortSignal): Promise<void> {
    let seen = 0
    let progressAt = Date.now()
    while (seen < documents) {
      await sleep(20, undefined, { signal })
      const count = await this.count()
      if (count > seen) progressAt = Date.now()
      seen = count
      if (Date.now() - progressAt > STALL_MS) throw new LazaretError(`Only ${seen} of ${documents} documents arrived.`)
    }
  }

  close(): void {
    this.child.kill()
  }
}
