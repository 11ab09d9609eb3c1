import type { Config } from '../../config/schema.js'
import type { Source } from '../../flow/source.js'
import { noteConfig } from '../../governance/config-note.js'
import type { Logger } from '../../support/log.js'
import { Operations } from '../../telemetry/operations.js'
import { Alerts } from '../../telemetry/slo/alerts.js'
import { buildTopology } from '../../topology/topology.js'
import { nextCommand } from '../command.js'
import type { RunFlags } from '../commands/run.js'
import { DEFAULT_CONFIG, withConfig } from '../context.js'
import { runConfig, standsAlone } from '../flag-config.js'
import { showProgress, totalsText } from '../progress.js'
import { reload } from '../reload.js'
import { Hangups, onStopSignal } from '../signals.js'
import { printLine } from '../terminal.js'

async function report(source: Source, flags: RunFlags, log: Logger): Promise<void> {
  const { totals } = source
  if (flags.json) await printLine(JSON.stringify(totals))
  else if (totals.read > 0 || source.readableEnded) {
    const next = totals.quarantined === 0 ? '' : `; see why with: ${nextCommand(flags, 'dlq groups')}`
    log.info({ ...totals }, totalsText(totals) + next)
  }
}

async function operate(config: Config, log: Logger, flags: RunFlags, alerts: Alerts): Promise<void> {
  const hangups = new Hangups()
  if (!standsAlone(flags)) noteConfig(config.data_dir, flags.config ?? DEFAULT_CONFIG)
  const topology = await buildTopology(config, { log })
  const operations = new Operations(topology, config, alerts, log)
  await operations.open()
  const stop = (): void => {
    log.info({}, 'draining; a second signal stops at once')
    operations.isDraining = true
    topology.drain()
  }
  const stopListening = onStopSignal(stop)
  hangups.set({
    stop,
    reload: () =>
      reload({
        topology,
        config,
        log,
        readConfig: () => runConfig(flags),
        onResult: (result) => operations.reloaded(result),
      }),
  })
  const endProgress = showProgress(topology.source, log)
  try {
    await topology.run()
  } finally {
    hangups.set(undefined)
    endProgress()
    stopListening()
    await operations.close()
    await report(topology.source, flags, log)
  }
}

export function run(flags: RunFlags): Promise<void> {
  return withConfig(runConfig(flags), async (config, log) => {
    const alerts = new Alerts(config, log)
    try {
      await operate(config, log, flags, alerts)
    } catch (error) {
      await alerts.close(error)
      throw error
    }
    await alerts.close()
  })
}
