/** The reference workload's records and pipeline, for any workload that wants the same job from another source. */
import type { LineMaker, Random } from './input.js'

const START = Date.parse('2026-09-11T08:00:00Z')
const SERVICES = ['checkout-api', 'search', 'payments-gateway', 'inventory', 'auth']
const LEVELS = ['INFO', 'INFO', 'INFO', 'INFO', 'DEBUG', 'WARN', 'ERROR']
const STATUSES = [200, 200, 200, 200, 201, 204, 301, 404, 500]

function fieldsAfterTime(random: Random): string {
  const duration = (random.below(5000) / 10).toFixed(1)
  return [
    random.pick(SERVICES),
    random.pick(LEVELS),
    `tenant-${random.below(50)}`,
    random.pick(STATUSES),
    duration,
  ].join('|')
}

/** Lines like `2026-09-11T08:00:00.123Z|checkout-api|INFO|tenant-7|200|18.2`. One in a hundred is cut short or misdated. */
export const telemetryLines: LineMaker = {
  line: (random, index) => `${new Date(START + index * 7 + random.below(7)).toISOString()}|${fieldsAfterTime(random)}`,
  malformed: {
    every: 100,
    line: (random) => random.pick(['2026-99-99|broken', `2026-99-99T08:00:00.000Z|${fieldsAfterTime(random)}`]),
  },
}

export const telemetryPipeline = {
  processors: [
    { set: { field: 'ingest.pipeline_version', value: 'v2' } },
    { set: { field: 'ingest.received_at', value: '{{{_ingest.timestamp}}}' } },
    {
      dissect: {
        field: 'message',
        pattern: '%{event_time}|%{service}|%{level}|%{tenant_id}|%{status_code}|%{duration_ms}',
      },
    },
    { date: { field: 'event_time', formats: ['ISO8601'] } },
    { convert: { field: 'status_code', type: 'integer' } },
    { convert: { field: 'duration_ms', type: 'double' } },
  ],
}
