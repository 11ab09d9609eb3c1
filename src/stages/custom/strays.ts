import { AsyncLocalStorage } from 'node:async_hooks'
import type { Logger } from '../../support/log.js'

/** Whose code is running. It follows that code into its timers and callbacks. With no `onStray`, it is lazaret's own. */
export interface Owner {
  onStray?(thrown: unknown): void
}

/** A stage's code that belongs to no record, such as the top level of its module. */
export const ANY_STAGE: Owner = { onStray(): void {} }

let owners: AsyncLocalStorage<Owner> | undefined

export function runAs<T>(owner: Owner, task: () => T): T {
  return owners === undefined ? task() : owners.run(owner, task)
}

/** A message may quote a record, so only this is logged. */
function kindOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.name : typeof thrown
}

/**
 * Node ends the process at a throw in a callback, or at a promise that nobody awaits. A record that made a stage do either
 * would end it again after each restart. This is for the command: a library leaves the process to its application.
 */
export function outliveStrays(log: Logger): void {
  if (process.listenerCount('unhandledRejection') === 0) {
    process.on('unhandledRejection', (reason) => {
      log.error(
        { error: kindOf(reason) },
        'a promise failed with nothing awaiting it; await each promise in your stages',
      )
    })
  }
  if (process.listenerCount('uncaughtException') > 0) return
  const known = new AsyncLocalStorage<Owner>()
  owners = known
  process.on('uncaughtException', (thrown) => {
    const owner = known.getStore()
    if (owner?.onStray === undefined) {
      // Our own state can no longer be trusted, so this ends the process as it would have with no handler.
      console.error(thrown)
      process.exit(1)
    }
    known.run({}, () => {
      log.error({ error: kindOf(thrown) }, 'a stage threw in a timer or a callback; catch the error there')
      owner.onStray?.(thrown)
    })
  })
}
