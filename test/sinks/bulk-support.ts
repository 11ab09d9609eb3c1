import { onTestFinished } from 'vitest'
import { bulkSink } from '../../src/sinks/bulk/sink.js'
import { parse } from '../../src/stages/parse.js'
import { WorkStage } from '../../src/stages/work-stage.js'
import { ListSource, recordingLog, startTopology } from '../support/topology.js'

export const numbered = (count, more = () => ({})) => Array.from({ length: count }, (_, n) => ({ n, ...more(n) }))

const QUICK_RETRY = { max_attempts: 3, initial_backoff: 1, max_backoff: 4, outage_grace: 0 }

/** Sends documents to the cluster. A document's `to` is its index, and `step` may change each record. */
export function index(cluster, docs, { source = {}, retry = {}, step = () => {}, ...sink } = {}) {
  const log = recordingLog()
  const route = new WorkStage('route', {
    run(record) {
      record.index = record.doc.to ?? record.index
      return step(record)
    },
  })
  const options = { url: cluster.url, index: 'main', retry: { ...QUICK_RETRY, ...retry }, ...sink }
  const run = startTopology(new ListSource(docs, { log, ...source }), [parse(), route], bulkSink(options))
  run.done.catch(() => {})
  onTestFinished(() => void run.source.destroy())
  return { ...run, logged: () => log.lines.map(({ message }) => message).join('\n'), log }
}

export const sentNumbers = (cluster) => cluster.requests.map(({ items }) => items.map(({ doc }) => doc?.n))

export const fates = (letters) =>
  letters
    .map(({ payload, failureClass, code }) => [JSON.parse(payload).n, failureClass, code])
    .sort(([a], [b]) => a - b)
