import type { Readable, Writable } from 'node:stream'
import type { StepStats } from '../../pipeline/node.js'
import type { Monitor, Streams } from '../figures/monitor.js'
import type { StepTallies } from '../figures/steps.js'
import { counter, gauge, histogram, type Metric, type Point, pointsBy } from './metric.js'

function recordMetrics({ streams, failures, latency }: Monitor): Metric[] {
  const { ledger } = streams.source
  return [
    counter(
      'records.read',
      'Records read. One that is read again after a rebalance counts again.',
      () => ledger.totals.read + latency.abandoned,
    ),
    counter('records', 'Records settled, by outcome.', () => {
      const { read, ...outcomes } = ledger.totals
      return pointsBy('outcome', outcomes)
    }),
    gauge('records.in_flight', 'Records read and not yet settled.', () => ledger.inFlight),
    counter('failures', 'Dead letters written, by cause, source and tenant.', () => failures.points()),
    counter('retries', 'Records that the sink has sent again.', () => ledger.retries),
    ...[50, 95, 99].map((percentile) =>
      gauge(
        `latency.p${percentile}.seconds`,
        `The p${percentile} of the time from read to settled, by record, over the SLO window.`,
        () => (latency.quantile(percentile / 100) ?? 0) / 1000,
      ),
    ),
    histogram('batch.duration.seconds', 'The time from reading a batch to settling its last record.', latency.batches),
  ]
}

/** The fullest of them, since one full buffer is what holds the source back. */
function fill(readables: readonly Readable[], writables: readonly Writable[] = []): number {
  const fills = [
    ...readables.map((stream) => stream.readableLength / stream.readableHighWaterMark),
    ...writables.map((stream) => stream.writableLength / stream.writableHighWaterMark),
  ]
  return Math.min(1, Math.max(0, ...fills.filter(Number.isFinite)))
}

function pressureMetrics({ source, stages = [], sink }: Streams): Metric[] {
  const { health } = source.ledger
  return [
    gauge('buffer.fill.ratio', 'How full each buffer is, from 0 to 1.', () =>
      pointsBy('buffer', {
        source: fill([source]),
        stages: fill(stages, stages),
        sink: fill([], sink && [sink]),
        retry: (sink as { retryBufferFill?: number } | undefined)?.retryBufferFill ?? 0,
        dead_letters: fill([source.sideOutput]),
      }),
    ),
    counter('source.paused.seconds', 'Time that the source has waited for room.', () => source.pausedMillis / 1000),
    gauge('source.current_pause.seconds', 'How long the present wait has lasted.', () => source.pausedFor / 1000),
    gauge('outage.seconds', 'How long each dependency has been down.', () =>
      Array.from(health.outages, ([component, { since }]) => [(Date.now() - since) / 1000, { component }]),
    ),
    gauge('kafka.lag', 'Offsets between the settled position and the end of each assigned partition.', () =>
      source.readings().lag?.map(({ topic, partition, lag }) => [lag, { topic, partition: String(partition) }]),
    ),
    counter('kafka.rebalances', 'Rebalances of the consumer group.', () => source.readings().rebalances),
  ]
}

function stepMetrics(steps: StepTallies): Metric[] {
  const byPipeline =
    (figure: keyof StepStats): (() => Point[]) =>
    (): Point[] =>
      Array.from(steps.pipelines, ([pipeline, { tally }]) => [tally.stats[figure], { pipeline }])
  const byProcessor =
    (figure: keyof StepStats, scale = 1): (() => Point[]) =>
    (): Point[] =>
      steps.processors.map(({ node: { pipeline, step, type, tag = '' }, tally }) => [
        tally.stats[figure] / scale,
        { pipeline, step, type, tag },
      ])
  return [
    gauge('pipeline.info', 'The version of each pipeline in force.', () =>
      Array.from(new Map(steps.entries.map(({ name, version }) => [name, version])), ([pipeline, version]) => [
        1,
        { pipeline, version },
      ]),
    ),
    counter('pipeline.records', 'Records that entered each pipeline.', byPipeline('count')),
    counter('pipeline.failures', 'Records that failed each pipeline.', byPipeline('failed')),
    counter('processor.records', 'Records that each processor ran on.', byProcessor('count')),
    counter('processor.failures', 'Failures of each processor, handled or not.', byProcessor('failed')),
    counter('processor.time.seconds', 'Time in each processor, estimated from samples.', byProcessor('millis', 1000)),
  ]
}

export function flowMetrics(monitor: Monitor): Metric[] {
  return [...recordMetrics(monitor), ...pressureMetrics(monitor.streams), ...stepMetrics(monitor.steps)]
}
