import { openInBrowser } from '../../console/browser.js'
import { type ConsoleServer, serveConsole } from '../../console/server.js'
import { type RecoveryTelemetry, watchRecovery } from '../../recovery/monitoring/watch.js'
import { startRecoveryService } from '../../recovery/service.js'
import type { RecoverFlags } from '../commands/recovery.js'
import { configOf, withConfig } from '../context.js'
import { Hangups, onStopSignal } from '../signals.js'
import { printJson } from './triage.js'
import { noteLocalStore } from './triage-config.js'

/** Unlike `dlq`, it needs a config: it removes the files that it has imported, so it must not guess the store. */
export function recover(flags: RecoverFlags): Promise<void> {
  return withConfig(configOf(flags), async (config, log) => {
    noteLocalStore(config, flags)
    const hangups = new Hangups()
    const service = await startRecoveryService(config, log)
    let stopListening = (): void => {}
    const signalled = new Promise<void>((resolve) => {
      stopListening = onStopSignal(resolve)
      hangups.set({ stop: resolve, reload: async () => log.warn({}, 'recover does not reload its config; restart it') })
    })
    let telemetry: RecoveryTelemetry | undefined
    let server: ConsoleServer | undefined
    let cause: unknown
    try {
      log.info({}, `importing dead letters into ${service.recovery.store.engine.address}`)
      telemetry = await watchRecovery(service.recovery)
      server = await serveConsole(service, telemetry)
      if (flags.open) openInBrowser(server.url, log)
      await Promise.race([signalled, service.done])
    } catch (error) {
      cause = error
      throw error
    } finally {
      // A cancelled replay needs the store to give its records back, so the store closes last.
      await server?.close()
      await telemetry?.close(cause)
      await service.stop().finally(stopListening)
    }
    if (flags.json) await printJson(service.totals)
  })
}
