import type { Alerts } from '../slo/alerts.js'
import { counter, gauge, type Metric, pointsBy } from './metric.js'

/** What each long-lived command reports about itself. */
export function processMetrics({ webhook }: Alerts): Metric[] {
  return [
    counter('alerts', 'Alerts sent to the webhook, by result.', () => webhook && pointsBy('result', webhook.results)),
    counter('process.cpu.seconds', 'User and system CPU time.', () => {
      const { user, system } = process.cpuUsage()
      return (user + system) / 1e6
    }),
    gauge('process.memory.bytes', 'Resident memory.', () => process.memoryUsage.rss()),
  ]
}
