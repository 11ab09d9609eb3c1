import { z } from 'zod'
import { listenAddress, listenerOptions } from '../listener/options.js'
import { count, duration, positive } from '../support/options.js'

const BAD_SHARE = 'expected a share from 0% to 100%, such as 5% or 0.05'

const share = z
  .union([z.number(), z.string().regex(/^\s*\d+(\.\d+)?\s*%?\s*$/, BAD_SHARE)], { error: BAD_SHARE })
  .transform((input) => Number.parseFloat(String(input)) / (String(input).includes('%') ? 100 : 1))
  .refine((value) => value >= 0 && value <= 1, BAD_SHARE)

/** A limit that `off` lifts, which makes it infinite. */
function limit<Input>(schema: z.ZodType<number, Input>, example: string): z.ZodType<number, Input | 'off' | false> {
  const off = z.literal(['off', false]).transform(() => Number.POSITIVE_INFINITY)
  return z.union([off, schema], { error: `expected a limit such as ${example}, or off` })
}

const period = duration.refine((millis) => millis >= 1000 && millis <= 86_400_000, 'expected a time from 1s to 1d')

export const sloOptions = z.strictObject({
  window: period.prefault('1m').describe('Rates and latency are judged over this much of the past.'),
  min_records: positive
    .default(20)
    .describe('The fewest records that a rate is judged on. On a quiet source the window stretches to hold them.'),
  quarantine_rate: limit(share, '5%').prefault('5%').describe('The share of records that may be quarantined.'),
  processor_failures: limit(share, '25%')
    .prefault('25%')
    .describe("The share of one processor's records that may fail, beyond the share that its handler usually takes."),
  latency: limit(duration, '30s').prefault('30s').describe('The limit for the p99 of the time from read to settled.'),
  paused: limit(duration, '1m').prefault('1m').describe('How long the source may be paused, or a dependency down.'),
  backlog: limit(count, '10000').prefault(10_000).describe('How many records may await replay. `recover` judges it.'),
  oldest_unreplayed: limit(duration, '24h')
    .prefault('24h')
    .describe('How long a record may await replay. `recover` judges it.'),
  pause_above: limit(share, '50%')
    .prefault('off')
    .describe('Pauses the source above this quarantine rate, until a reload or `POST /resume`.'),
})

export type SloOptions = z.output<typeof sloOptions>

const httpUrl = z
  .string()
  .trim()
  .refine(
    (url) => /^https?:\/\//i.test(url) && URL.canParse(url),
    'expected a URL that starts with http:// or https://',
  )

const headerValue = z
  .string()
  .trim()
  .regex(/^[\x20-\x7e]*$/, 'expected one line of ASCII text')

const headers = z
  .record(z.string().regex(/^[\w.-]+$/), headerValue)
  .default({})
  .describe('Sent with each request, such as `authorization`.')

const alertOptions = z.strictObject({
  webhook: httpUrl.describe('Gets a JSON POST for each breach, for its end, and for a stop on `AUTH`.'),
  headers,
})

export type AlertOptions = z.output<typeof alertOptions>

const otlpOptions = z.strictObject({
  endpoint: httpUrl.describe('The base URL of an OTLP/HTTP receiver, such as `http://127.0.0.1:4318`.'),
  headers,
  interval: period.prefault('15s').describe('How often metrics are sent. They are also sent at the end.'),
  trace_ratio: share.prefault('100%').describe('The share of batches that get a span. 0 sends no traces.'),
  service_name: z.string().min(1).default('lazaret').describe('The `service.name` of the resource.'),
})

export type OtlpOptions = z.output<typeof otlpOptions>

export const telemetrySection = z.strictObject({
  admin: listenerOptions
    .extend({ listen: listenAddress.prefault('127.0.0.1:9600') })
    .optional()
    .describe('Where `run` serves `/metrics`, `/slo`, `/healthz`, `/readyz` and `/_nodes/stats/ingest`.'),
  slo: sloOptions.prefault({}).describe('Service level objectives. `off` lifts a limit.'),
  alerts: alertOptions.optional().describe('Where breaches are sent, beside the log.'),
  otlp: otlpOptions.optional().describe('Sends metrics and traces to an OpenTelemetry receiver.'),
})
