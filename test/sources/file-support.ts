import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { customSink } from '../../src/flow/sink.js'
import { fileSource } from '../../src/sources/file/file-source.js'
import { parse } from '../../src/stages/parse.js'
import { until } from '../support/cli.js'
import { recordingLog, startTopology } from '../support/topology.js'

/** `count` lines' texts. Thirty of them are enough for a file to be recognised by its first kilobyte. */
export const texts = (label, count, from = 0) =>
  Array.from({ length: count }, (_, n) => `${label} ${from + n} `.padEnd(40, '.'))

export const lines = (list) => list.map((text) => `${text}\n`).join('')

/** Reads files in `dir`. The sink waits while `run.isStalled` is set. */
export function startReading(dir, { path = 'app.log', ...options } = {}) {
  const log = recordingLog()
  const source = fileSource({ path: join(dir, path), data_dir: join(dir, 'data'), log, ...options })
  const run = {
    messages: [],
    ids: [],
    isStalled: false,
    logged: () => log.lines.map(({ message }) => message).join('\n'),
  }
  const write = async (records) => {
    await until(() => !run.isStalled || source.destroyed)
    for (const { doc, receipt, slot } of records) {
      run.messages.push(doc.message ?? doc)
      run.ids.push(receipt.origin.derivedId(slot))
    }
  }
  const { letters, done } = startTopology(
    source,
    [parse({ max_record_size: options.max_record_size })],
    customSink({ name: 'memory', write }),
  )
  const closed = new Promise((resolve) => source.once('close', resolve))
  onTestFinished(() => source.destroy() && closed)
  const finished = done.finally(() => closed).then(() => run)
  finished.catch(() => {})
  return Object.assign(run, {
    source,
    letters,
    done: finished,
    has: (count) => until(() => run.messages.length >= count),
    stop() {
      source.stop()
      return finished
    },
  })
}

export const read = (dir, options = {}) => startReading(dir, options).done
