import { startRecoveryService } from '../../recovery/service.js'
import type { CommonFlags } from '../command.js'
import { onStopSignal, withConfig } from '../context.js'
import { printJson, recoveryConfig } from './triage.js'

export function recover(flags: CommonFlags): Promise<void> {
  return withConfig(recoveryConfig(flags), async (config, log) => {
    const service = await startRecoveryService(config, log)
    const stopListening = onStopSignal(() => void service.stop())
    log.info({}, `importing dead letters into ${service.recovery.store.engine.address}`)
    await service.done.finally(stopListening)
    if (flags.json) await printJson(service.totals)
  })
}
