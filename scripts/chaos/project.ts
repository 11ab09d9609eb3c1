/** The files that a user would write for the topology under test. */
import { renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { compileInto } from './build.js'
import { type Places, request } from './findings.js'
import { MAX_RECORD_BYTES } from './inputs.js'

/** A process may read the file at any moment. */
function writeJson(dir: string, name: string, value: object): void {
  writeFileSync(join(dir, `${name}.new`), JSON.stringify(value, null, 2))
  renameSync(join(dir, `${name}.new`), join(dir, name))
}

export function writeConfig(dir: string, { index, dataDir }: Places, ends: { source: object }): void {
  compileInto(dir, 'stage')
  writeJson(dir, 'lazaret.yaml', {
    ...ends,
    source: { ...ends.source, format: 'json', max_record_size: MAX_RECORD_BYTES },
    id_field: 'event_id',
    tenant_field: 'tenant',
    pipeline: 'pipeline.json',
    budget: '100ms',
    stages: [{ module: 'stage.mjs', timeout: '1s' }],
    fixtures: 'fixtures.json',
    sink: { type: 'elasticsearch', url: `\${SEARCH_URL}`, index, timeout: '10s', batch_records: 2000 },
    retry: { max_attempts: 4, initial_backoff: '50ms', max_backoff: '1s' },
    recovery: { url: `\${STORE_URL}`, listen: '127.0.0.1:0' },
    data_dir: dataDir,
  })
}

export function writePipeline(dir: string, { sideIndex }: Places, isFixed: boolean, version: number): void {
  const fixes = [
    { set: { field: 'fixed', value: true } },
    { gsub: { field: 'amount', pattern: ',', replacement: '.' } },
    { remove: { if: "ctx.kind == 'conflict'", field: 'count' } },
  ]
  const runaway = [
    { set: { if: "ctx.kind == 'runaway'", field: 'code', value: `${'a'.repeat(60)}!` } },
    { gsub: { field: 'code', pattern: '^(a+)+\\1$', replacement: '', ignore_missing: true } },
  ]
  const processors = [
    { drop: { if: "ctx.kind == 'noise'" } },
    ...(isFixed ? fixes : runaway),
    { convert: { field: 'amount', type: 'double' } },
    { set: { field: 'received', value: '{{{_ingest.timestamp}}}' } },
    { set: { if: "ctx.kind == 'side' || ctx.kind == 'refused'", field: '_index', value: sideIndex } },
  ]
  const outcome = isFixed ? { expect: { amount: 1.5 } } : { quarantined: 'TRANSFORM' }
  writeJson(dir, 'pipeline.json', { version, processors })
  writeJson(dir, 'fixtures.json', [{ input: '{"kind":"comma","amount":"1,5"}', ...outcome }])
}

/** A `fail` processor in the cluster answers 500 for one record while its siblings get through. */
export async function setRefusals({ searchUrl, sideIndex }: Places, isRefusing: boolean): Promise<void> {
  const processors = [{ fail: { if: `${isRefusing} && ctx.kind == 'refused'`, message: 'not now' } }]
  await request('PUT', `${searchUrl}/_ingest/pipeline/${sideIndex}`, { processors })
}

export async function createIndices(places: Places): Promise<void> {
  const { searchUrl, index, sideIndex } = places
  const mappings = { dynamic: false, properties: { count: { type: 'long' } } }
  const settings = { number_of_shards: 2, number_of_replicas: 0, refresh_interval: '30s' }
  await setRefusals(places, true)
  await request('PUT', `${searchUrl}/${index}`, { mappings, settings })
  await request('PUT', `${searchUrl}/${sideIndex}`, {
    mappings,
    settings: { ...settings, final_pipeline: sideIndex },
  })
}
