import { pipeline } from 'node:stream/promises'
import { sourceSettings } from '../../src/flow/options.js'
import { customDeadLetters, customSink } from '../../src/flow/sink.js'
import { Source } from '../../src/flow/source.js'
import { EvidenceOrigin } from '../../src/record/evidence.js'
import { jsonText } from '../../src/record/json-writer.js'

export function recordingLog() {
  const lines = []
  const at = (level) => (fields, message) => lines.push({ level, ...fields, message })
  return { lines, debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') }
}

/** A source of the given payloads (text, bytes, null or objects), `perBatch` at a time. */
export class ListSource extends Source {
  constructor(payloads, { format = 'json', perBatch = 100, evidence = () => ({}), ...settings } = {}) {
    super(sourceSettings.parse({ log: recordingLog(), ...settings }))
    this.input = { payloads, format, perBatch, evidence }
  }

  async produce() {
    const { payloads, format, perBatch, evidence } = this.input
    for (let start = 0; start < payloads.length && (await this.room()); start += perBatch) {
      const records = payloads.slice(start, start + perBatch).map((payload, i) => ({
        id: `record-${start + i}`,
        payload:
          payload === null || Buffer.isBuffer(payload)
            ? payload
            : Buffer.from(typeof payload === 'string' ? payload : JSON.stringify(payload)),
        source: { type: 'objects', item: start + i },
        format,
        receivedAt: Date.now(),
        ...evidence(start + i),
      }))
      this.send(EvidenceOrigin.of(records))
    }
  }
}

/** Starts a topology that keeps its dead letters in memory, and its documents too unless it is given a sink. */
export function startTopology(source, stages, sink = undefined) {
  const letters = []
  const docs = []
  const ids = []
  const keep = async (records) => {
    for (const record of records) {
      docs.push(JSON.parse(jsonText(record.doc)))
      ids.push(record.id ?? record.receipt.origin.derivedId(record.slot))
    }
  }
  const keepLetters = async (batch) => {
    for (const letter of batch) letters.push(letter)
  }
  source.sideOutput.pipe(customDeadLetters({ name: 'memory', write: keepLetters }))
  const done = pipeline([source, ...stages, sink ?? customSink({ name: 'memory', write: keep })]).then(() => ({
    totals: source.totals,
    letters,
    docs,
    ids,
  }))
  return { source, letters, docs, ids, done }
}

export function runTopology(source, stages, sink = undefined) {
  return startTopology(source, stages, sink).done
}
