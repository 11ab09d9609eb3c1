import { stat } from 'node:fs/promises'
import type { ProcessorContext } from '../pipeline/processor.js'
import { AuthError, ConfigError, codeOf, LazaretError, messageOf } from '../support/errors.js'
import { defaultLogger, type Logger } from '../support/log.js'
import { fileRows } from './file-rows.js'
import type { EnrichPolicy } from './options.js'
import { fileVersion, keepFresh } from './refresh.js'
import { sharedWhileUsed } from './shared-while-used.js'
import { Table } from './table.js'

const FILE_REFRESH_MILLIS = 30_000
const INDEX_REFRESH_MILLIS = 300_000

/** A policy's table. A refresh builds a new one and swaps it in whole, so a record never waits or sees half of one. */
class Snapshot {
  table: Table
  readonly ready: Promise<void>
  private version: string | undefined = undefined
  private readonly closing = new AbortController()

  constructor(
    private readonly name: string,
    private readonly policy: EnrichPolicy,
    private readonly log: Logger,
  ) {
    this.table = new Table(policy)
    const { signal } = this.closing
    this.ready = this.load().then(
      () => {
        const pause = policy.refresh ?? (policy.file === undefined ? INDEX_REFRESH_MILLIS : FILE_REFRESH_MILLIS)
        if (pause === 0 || signal.aborted) return
        signal.addEventListener(
          'abort',
          keepFresh(pause, log, { policy: name }, () => this.load()),
        )
      },
      (error: unknown) => {
        if (signal.aborted) return
        const reason = codeOf(error) === 'ENOENT' ? 'it does not exist; correct the path' : messageOf(error)
        const message = `enrich policy "${name}" cannot load ${policy.file ?? policy.index}: ${reason}`
        if (error instanceof AuthError) throw new AuthError(message)
        throw policy.file === undefined ? new LazaretError(message) : new ConfigError(message)
      },
    )
  }

  private async load(): Promise<void> {
    const { policy } = this
    const { file } = policy
    const version = file && fileVersion(await stat(file))
    if (file !== undefined && version === this.version) return
    const rows =
      file === undefined
        ? (await import('./index-rows.js')).indexRows(policy, this.closing.signal)
        : fileRows(file, policy)
    const table = await new Table(policy).load(rows)
    const isRefresh = this.table.size > 0
    if (table.size === 0) {
      if (isRefresh) throw new LazaretError('the table is now empty')
      if (policy.required) throw new LazaretError('it has no rows, so every record would fail; fill it')
      this.log.warn({ policy: this.name }, `enrich policy "${this.name}" has no rows, so it matches nothing`)
    }
    if (isRefresh && file !== undefined && version !== fileVersion(await stat(file))) {
      throw new LazaretError('the file changed while it was read')
    }
    this.table = table
    this.version = version
  }

  close(): void {
    this.closing.abort()
  }
}

const snapshots = sharedWhileUsed<EnrichPolicy, Snapshot>()

export function openSnapshot(name: string, policy: EnrichPolicy, context: ProcessorContext): Snapshot {
  const snapshot = snapshots(policy, () => new Snapshot(name, policy, context.resources.log ?? defaultLogger), context)
  context.waitFor(snapshot.ready)
  return snapshot
}
