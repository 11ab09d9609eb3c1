import { ingestNode } from '../contenders/ingest-node.js'
import { lazaret } from '../contenders/lazaret.js'
import { type RsyslogJob, rsyslog } from '../contenders/rsyslog.js'
import type { Bench } from '../harness/bench.js'
import { writeInput } from '../harness/input.js'
import { telemetryLines, telemetryPipeline } from '../harness/telemetry.js'
import type { Contender, Workload } from '../harness/workload.js'

const TEXT_FIELDS = ['event_time', 'service', 'level', 'tenant_id']
const NUMBER_FIELDS = { status_code: 'number', duration_ms: 'float' }

/** The same document as the pipeline makes, except that the time is copied rather than parsed. */
const RSYSLOG_JOB: RsyslogJob = {
  rule: [
    ...TEXT_FIELDS.map((name) => `%${name}:char-to:|%`),
    ...Object.entries(NUMBER_FIELDS).map(([name, type]) => `%${JSON.stringify({ name, type, format: 'number' })}%`),
  ].join('|'),
  document: {
    message: { name: 'rawmsg' },
    'ingest.pipeline_version': { value: 'v2' },
    'ingest.received_at': { name: 'timegenerated', dateFormat: 'rfc3339' },
    '@timestamp': { name: '$!event_time' },
    ...Object.fromEntries(TEXT_FIELDS.map((field) => [field, { name: `$!${field}` }])),
    ...Object.fromEntries(
      Object.keys(NUMBER_FIELDS).map((field) => [field, { name: `$!${field}`, datatype: 'number' }]),
    ),
  },
}

export default {
  description: 'delimited lines, 1% malformed, through set, dissect, date and convert, from a file to _bulk',
  async prepare(bench: Bench): Promise<Contender[]> {
    const input = await writeInput(bench, telemetryLines, 1_000_000)
    return [
      lazaret(bench, input, telemetryPipeline),
      rsyslog(bench, input, RSYSLOG_JOB),
      ingestNode(bench, input, telemetryPipeline),
    ]
  },
} satisfies Workload
