/** A backlog for the recovery workloads: a week of failures from 200 tenants, with three large causes and a few small. */
import pg from 'pg'
import { postgres } from '../../scripts/services/postgres.js'
import { SegmentWriter } from '../../src/dead-letters/file-sink.js'
import type { DeadLetter } from '../../src/record/dead-letter.js'
import type { Bench } from './bench.js'

const WEEK = 7 * 86_400_000
const BATCH = 1000

type Cause = Pick<DeadLetter, 'failureClass' | 'boundary' | 'code' | 'stage' | 'step' | 'message'>

function causeOf(n: number, line: string): Cause {
  const processing = { failureClass: 'TRANSFORM', boundary: 'processing' } as const
  const refused = { boundary: 'sink', stage: 'sink' } as const
  if (n % 5000 === 0)
    return { ...refused, failureClass: 'TRANSIENT', code: 'rejected_execution_exception', message: `queue full: ${n}` }
  if (n % 997 === 0)
    return {
      ...processing,
      code: 'InvalidConversion',
      stage: 'convert',
      step: 'processors.4',
      message: `unable to convert [${n}] to integer`,
    }
  if (n % 10 < 6)
    return {
      ...processing,
      code: 'InvalidTimestamp',
      stage: 'date',
      step: 'processors.3',
      message: `unable to parse date [${line.slice(0, 24)}]`,
    }
  if (n % 10 < 9)
    return {
      ...processing,
      code: 'DissectMismatch',
      stage: 'dissect',
      step: 'processors.2',
      message: `Unable to find match for dissect pattern against source: [${line}]`,
    }
  const message = `failed to parse field [duration_ms] of type [long] in document with id '${n}'`
  return { ...refused, failureClass: 'REJECTED', code: 'mapper_parsing_exception', message }
}

/** The payload is a good line of the reference workload, so a replay through its pipeline delivers every record. */
function letterOf(n: number, failedAt: number): DeadLetter {
  const tenant = `tenant-${(n * 7919) % 199}`
  const line = `${new Date(failedAt).toISOString()}|checkout-api|INFO|${tenant}|200|${n % 500}.5`
  const id = `fBenchmark0${(n * 64).toString(36).padStart(7, '0')}${((n * 2654435761) % 2 ** 30).toString(36).padStart(6, '0')}`
  return {
    id,
    eventId: id,
    payload: Buffer.from(line),
    source: { type: 'file', path: '/var/log/telemetry.log', offset: n * 64, line: n + 1 },
    format: 'lines',
    receivedAt: failedAt,
    failedAt,
    target: { index: 'bench', action: 'index' },
    tenant,
    pipeline: { name: 'pipeline', version: '0-0123456789ab' },
    ...causeOf(n, line),
  }
}

/** Writes dead-letter files into `dataDir`, as `run` would. */
export async function writeDeadLetters(dataDir: string, count: number): Promise<void> {
  const writer = new SegmentWriter({ data_dir: dataDir })
  const start = Date.now() - WEEK
  for (let first = 0; first < count; first += BATCH) {
    const numbers = Array.from({ length: Math.min(BATCH, count - first) }, (_, i) => first + i)
    await writer.write(numbers.map((n) => letterOf(n, start + Math.floor((WEEK * n) / count))))
  }
  await writer.close()
}

/** The URL of a new database on the bench's own PostgreSQL. */
export async function emptyDatabase(bench: Bench): Promise<string> {
  const { address } = await bench.server(postgres)
  const client = new pg.Client({ connectionString: address })
  await client.connect()
  await client.query('drop database if exists recovery')
  await client.query('create database recovery').finally(() => client.end())
  return new URL('/recovery', address).href
}
