import { isatty } from 'node:tty'

/** Calls `stop` on SIGINT or SIGTERM, and exits at once on a second one. Returns a function that stops listening. */
export function onStopSignal(stop: () => void): () => void {
  let stopping = false
  const listener = (): void => {
    if (stopping) process.exit(1)
    stopping = true
    stop()
  }
  process.on('SIGINT', listener).on('SIGTERM', listener)
  return () => void process.off('SIGINT', listener).off('SIGTERM', listener)
}

/** SIGHUP, which is listened for from the start so that an early one does not end the process. */
export class Hangups {
  private actions: { reload(): Promise<void>; stop(): void } | undefined
  private isWanted = false
  private isBusy = false
  private readonly hadTerminal = isatty(2)

  constructor() {
    process.on('SIGHUP', () => {
      this.isWanted = true
      void this.act()
    })
  }

  /** Reloads run one at a time, and the signals that come during one cause one more. `undefined` ignores them. */
  set(actions: Hangups['actions']): void {
    this.actions = actions
    void this.act()
  }

  private async act(): Promise<void> {
    while (this.isWanted && !this.isBusy && this.actions !== undefined) {
      this.isWanted = false
      // The signal's older meaning: the terminal has closed, and nobody is left to stop the run.
      if (this.hadTerminal && !isatty(2)) {
        // Node aborts if it exits normally and cannot restore the terminal, so the signal ends it once it has drained.
        process.once('exit', () => process.removeAllListeners('SIGHUP').kill(process.pid, 'SIGHUP'))
        return this.actions.stop()
      }
      this.isBusy = true
      await this.actions.reload()
      this.isBusy = false
    }
  }
}
