import { randomBytes } from 'node:crypto'
import pg from 'pg'
import { onTestFinished } from 'vitest'
import { configFrom } from '../../src/config/load.js'
import { exportRecords } from '../../src/recovery/raw.js'
import { openRecovery } from '../../src/recovery/recovery.js'
import { workspace } from './cli.js'
import { recordingLog } from './topology.js'

export const FAILED_AT = Date.UTC(2026, 8, 11, 8)

export const newKey = () => randomBytes(32).toString('base64')

/** The dead letter of line `n` of a log. */
export function letter(n, changes = {}) {
  return {
    id: `r${n}`,
    eventId: `event-${n}`,
    payload: Buffer.from(`2026-99-${n}|broken`),
    source: { type: 'file', path: '/var/log/app.log', offset: n * 100, line: n + 1 },
    format: 'lines',
    receivedAt: FAILED_AT,
    failedAt: FAILED_AT + n,
    target: { index: 'telemetry', action: 'index' },
    boundary: 'processing',
    failureClass: 'TRANSFORM',
    code: 'InvalidTimestamp',
    message: `unable to parse date [2026-99-${n}]`,
    stage: 'date',
    step: 'processors.1',
    pipeline: { name: 'app', version: '1-abc' },
    ...changes,
  }
}

export const letters = (count, changes = () => ({})) => Array.from({ length: count }, (_, n) => letter(n, changes(n)))

export async function query(url, text, values = undefined) {
  const client = new pg.Client({ connectionString: url })
  await client.connect()
  return client.query(text, values).finally(() => client.end())
}

/** The URL of an empty PostgreSQL database, which is dropped after the test. */
export async function newDatabase(server = process.env.POSTGRES_URL, options = '') {
  const name = `lazaret_test_${randomBytes(6).toString('hex')}`
  await query(server, `create database ${name} ${options}`)
  onTestFinished(async () => void (await query(server, `drop database ${name} with (force)`)))
  return Object.assign(new URL(server), { pathname: `/${name}` }).href
}

/** Opens recovery on a config with these keys, and closes it after the test. `log.lines` holds what it logged. */
export async function testRecovery(keys = {}) {
  const { config } = configFrom({
    source: { type: 'stdin', format: 'lines' },
    sink: { type: 'stdout' },
    ...keys,
    data_dir: keys.data_dir ?? workspace(),
  })
  const recovery = await openRecovery(config, recordingLog())
  onTestFinished(() => recovery.close())
  return recovery
}

export async function exported(recovery, filter = {}) {
  let text = ''
  for await (const piece of exportRecords(recovery, filter, { name: 'exporter' })) text += piece
  return text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))
}
