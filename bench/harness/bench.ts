import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Instance } from '../../scripts/services/instance.js'
import type { Server } from '../../scripts/services/server.js'
import { BulkEndpoint } from './bulk-endpoint.js'

/** What a workload may borrow. Everything starts on first use and is gone when the workload ends. */
export class Bench {
  private readonly dir = mkdtempSync(join(tmpdir(), 'lazaret-bench-'))
  private readonly servers = new Map<Server, Instance>()
  private endpoint?: BulkEndpoint

  constructor(private readonly scale: number) {
    process.once('exit', this.removeFolders)
  }

  /** A full-size record count, reduced by `--scale`. */
  scaled(records: number): number {
    return Math.max(1, Math.round(records * this.scale))
  }

  /** A new, empty folder. */
  folder(): string {
    return mkdtempSync(join(this.dir, 'run-'))
  }

  /** The counting `_bulk` endpoint, with its count at zero. */
  async bulkEndpoint(): Promise<BulkEndpoint> {
    this.endpoint ??= await BulkEndpoint.start()
    await this.endpoint.reset()
    return this.endpoint
  }

  /** A private server from `scripts/services`, so that no other work counts towards its CPU time. */
  async server(server: Server): Promise<Instance> {
    if (!this.servers.has(server)) this.servers.set(server, await Instance.startPrivate(server))
    return this.servers.get(server)!
  }

  async close(): Promise<void> {
    this.endpoint?.close()
    await Promise.all([...this.servers.values()].map((instance) => instance.remove()))
    process.off('exit', this.removeFolders)
    this.removeFolders()
  }

  private readonly removeFolders = (): void => rmSync(this.dir, { recursive: true, force: true })
}
