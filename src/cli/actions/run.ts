import { buildTopology } from '../../topology/topology.js'
import type { RunFlags } from '../commands/run.js'
import { onStopSignal, printLine, withConfig } from '../context.js'
import { runConfig } from '../flag-config.js'
import { showProgress, totalsText } from '../progress.js'

export function run(flags: RunFlags): Promise<void> {
  return withConfig(runConfig(flags), async (config, log) => {
    const topology = await buildTopology(config, { log })
    const stopListening = onStopSignal(() => {
      log.info({}, 'draining; a second signal stops at once')
      topology.drain()
    })
    const endProgress = showProgress(topology.source, log)
    try {
      await topology.run()
    } finally {
      endProgress()
      stopListening()
      const { totals } = topology.source
      if (flags.json) await printLine(JSON.stringify(totals))
      else if (totals.read > 0 || topology.source.readableEnded) {
        const next =
          totals.quarantined === 0
            ? ''
            : `; see why with: lazaret dlq groups${flags.config ? ` --config ${flags.config}` : ''}`
        log.info({ ...totals }, totalsText(totals) + next)
      }
    }
  })
}
