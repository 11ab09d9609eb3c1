import { setImmediate as nextTurn } from 'node:timers/promises'
import { Batch } from '../../src/flow/batch.js'
import { customDeadLetters } from '../../src/flow/sink.js'
import { BatchReader } from '../../src/kafka/batch-reader.js'
import { encodeBatch } from '../../src/kafka/batch-writer.js'
import type { Messages } from '../../src/kafka/messages.js'
import { Identity } from '../../src/record/identity.js'
import { Ledger } from '../../src/record/ledger.js'
import { IngestRecord } from '../../src/record/record.js'
import { KafkaOrigin, PartitionIdentity } from '../../src/sources/kafka/origin.js'
import { parse } from '../../src/stages/parse.js'
import { validate } from '../../src/stages/validate/stage.js'
import { defaultLogger } from '../../src/support/log.js'
import type { Bench } from '../harness/bench.js'
import { payment, paymentRules, percentile } from '../harness/kafka.js'
import { measureServer } from '../harness/measure.js'
import { type Contender, expectCount, type Sample, type Workload } from '../harness/workload.js'

const POISONS: ((index: number) => string)[] = [
  (index) => payment(index, { occurred_at: '2026-02-30T08:00:00Z' }),
  (index) => payment(index, { occurred_at: '2026-09-11 08:00:00' }),
  (index) => payment(index, { occurred_at: '03/04/2026 08:00:00 +02:00' }),
  (index) => payment(index, { client_ip: '192.0.2.999' }),
  (index) => payment(index, { currency: undefined }),
  (index) => payment(index).slice(0, -20),
]

function fetched(index: number): Messages {
  const value = Buffer.from(POISONS[index % POISONS.length]!(index))
  const stamp = { producerId: -1n, producerEpoch: -1, sequence: -1 }
  const batch = encodeBatch([{ key: Buffer.from(`tx-${index}`), value, headers: [] }], stamp, 'none', Date.now())
  return new BatchReader(batch, 0).read(1).content as Messages
}

/** Each record goes alone, so that it bears all the cost of its batch. None is left out as a warm-up. */
async function run(records: number): Promise<Sample> {
  const ledger = new Ledger(new Identity(['transaction_id'], 'partner_id'), defaultLogger, 2)
  ledger.sideOutput.pipe(customDeadLetters({ name: 'nowhere', write: async () => {} }))
  const identity = new PartitionIdentity('bench', { topic: 'payments', partition: 0 })
  const [parsing, rules] = [parse(), validate(paymentRules)]
  const times: number[] = []
  const cost = await measureServer(process.pid, async () => {
    for (let index = 0; index < records; index++) {
      const messages = fetched(index)
      const start = performance.now()
      const receipt = ledger.open(new KafkaOrigin(identity, messages, 'json', false))
      const batch = new Batch(ledger, [new IngestRecord(receipt, 0)])
      parsing.write(batch)
      rules.write(parsing.read())
      // A stage gets ready on its first batch, which takes a turn.
      while (rules.read() === null) await nextTurn()
      times.push(performance.now() - start)
      await nextTurn()
    }
  })
  expectCount('records quarantined', ledger.totals.quarantined, records)
  return { records, ...cost, figures: { 'p50 ms': percentile(times, 0.5), 'p99 ms': percentile(times, 0.99) } }
}

export default {
  description: 'the time from a fetched poison payment to its dead letter, ready to be written',
  prepare: async (bench: Bench): Promise<Contender[]> => [{ name: 'lazaret', run: () => run(bench.scaled(200_000)) }],
} satisfies Workload
