import { PassThrough } from 'node:stream'
import { metrics } from '@opentelemetry/api'
import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics'
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base'
import { expect, onTestFinished, test } from 'vitest'
import { customSink } from '../../src/flow/sink.js'
import { compilePipeline } from '../../src/pipeline/compile.js'
import { pipelineWork } from '../../src/pipeline/work.js'
import { catalog } from '../../src/processors/catalog.js'
import { objectSource } from '../../src/sources/objects.js'
import { parse } from '../../src/stages/parse.js'
import { WorkStage } from '../../src/stages/work-stage.js'
import { instrument } from '../../src/telemetry/instrument.js'
import { until } from '../support/cli.js'
import { good, NUMBERS, poison } from '../support/telemetry.js'
import { ListSource, recordingLog, runTopology, startTopology } from '../support/topology.js'

const stageOf = (definition) => new WorkStage('pipeline', pipelineWork(compilePipeline('numbers', definition, catalog)))

class Reader extends MetricReader {
  async onShutdown() {}
  async onForceFlush() {}

  async points(name) {
    const { resourceMetrics } = await this.collect()
    const metric = resourceMetrics.scopeMetrics[0].metrics.find(({ descriptor }) => descriptor.name === name)
    return metric.dataPoints.map(({ value, attributes }) => ({ value, ...attributes }))
  }
}

function applicationSdk() {
  const reader = new Reader()
  metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }))
  onTestFinished(() => metrics.disable())
  return reader
}

test("the application's SDK collects the counts of its own topology", async () => {
  const reader = applicationSdk()
  const source = new ListSource([...good(290), ...poison(7, { tenant: 'acme' }), '{'], { tenant_field: 'tenant' })
  const stages = [parse(), stageOf(NUMBERS)]
  instrument({ source, stages }, { attributes: { flow: 'a' } })
  await runTopology(source, stages)
  expect(await reader.points('lazaret.records')).toEqual([
    { value: 290, outcome: 'delivered', flow: 'a' },
    { value: 0, outcome: 'dropped', flow: 'a' },
    { value: 8, outcome: 'quarantined', flow: 'a' },
  ])
  expect(await reader.points('lazaret.failures')).toMatchObject([
    { value: 1, class: 'VALIDATION', stage: 'parse' },
    { value: 7, class: 'TRANSFORM', stage: 'convert', tag: 'number', tenant: 'acme' },
  ])
  expect(await reader.points('lazaret.processor.records')).toMatchObject([{ value: 297, type: 'convert' }])
  expect(await reader.points('lazaret.batch.duration.seconds')).toMatchObject([{ value: { count: 3 } }])
})

test('a tenant whose field is redacted has no label of its own', async () => {
  const reader = applicationSdk()
  const source = new ListSource(poison(7, { tenant: 'acme' }), { tenant_field: 'tenant' })
  const stages = [parse(), stageOf(NUMBERS)]
  instrument({ source, stages }, { redact: { fields: ['tenant'] } })
  await runTopology(source, stages)
  expect(await reader.points('lazaret.failures')).toMatchObject([{ value: 7, tenant: '«redacted»' }])
})

test('the lag of a partition that has moved away falls to 0', async () => {
  const reader = applicationSdk()
  const source = new ListSource([])
  onTestFinished(() => void source.destroy())
  instrument({ source })
  source.readings = () => ({ lag: [{ topic: 't', partition: 3, lag: 900 }] })
  expect(await reader.points('lazaret.kafka.lag')).toEqual([{ value: 900, topic: 't', partition: '3' }])
  source.readings = () => ({ lag: [] })
  expect(await reader.points('lazaret.kafka.lag')).toEqual([{ value: 0, topic: 't', partition: '3' }])
})

test("each batch has one span, and a record's trace leads to its dead letter even past the cap on links", async () => {
  const exporter = new InMemorySpanExporter()
  const tracerProvider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] })
  const traceOf = (n) => String(n + 1).padStart(32, '0')
  const evidence = (n) => ({ traceparent: n === 201 ? 'not a trace' : `00-${traceOf(n)}-00f067aa0ba902b7-01` })
  const source = new ListSource([...good(199), ...poison(1), ...good(3)], { perBatch: 200, evidence })
  instrument({ source }, { tracerProvider })
  const { letters } = await runTopology(source, [parse(), stageOf(NUMBERS)])
  await tracerProvider.forceFlush()

  const spans = (name) => exporter.getFinishedSpans().filter((span) => span.name === name)
  const [large, small] = spans('lazaret batch').sort((a, b) => b.links.length - a.links.length)
  expect(spans('lazaret batch').length).toBe(2)
  expect(large.attributes).toMatchObject({ 'lazaret.delivered': 199, 'lazaret.quarantined': 1 })
  expect(large.links.length).toBe(128)
  expect(small.links.map(({ context }) => context.traceId)).toEqual([traceOf(200), traceOf(202)])
  expect(letters[0].traceparent).toContain(traceOf(199))
  expect(spans('lazaret quarantine').flatMap(({ links }) => links)).toMatchObject([
    { context: { traceId: traceOf(199) }, attributes: { 'lazaret.dead_letter.id': 'record-199' } },
  ])
})

function watched(stages, slo, sink = undefined) {
  const input = new PassThrough({ objectMode: true })
  const source = objectSource(input, { log: recordingLog() })
  const { slos } = instrument({ source, stages }, { slo })
  const { done } = startTopology(source, stages, sink)
  onTestFinished(async () => void (await Promise.all([input.end(), done])))
  return {
    feed: (records) => void records.map((record) => input.write(record)),
    state: (name) => slos().find((state) => state.name === name),
    log: source.ledger.log,
  }
}

test('failures that a handler takes are a breach only when they rise', async () => {
  const lenient = stageOf({ processors: [{ convert: { field: 'n', type: 'integer', ignore_failure: true } }] })
  const { feed, state, log } = watched([lenient], { window: '1s' })
  for (let round = 0; round < 25; round++) {
    feed([...good(20), ...poison(20)])
    await new Promise((resolve) => setTimeout(resolve, 140))
  }
  expect(log.lines).toEqual([])
  feed(poison(5000))
  const { reason } = await until(() => state('processor_failures').breached && state('processor_failures'))
  expect(reason).toContain('convert (processors.0) in pipeline numbers')
  expect(state('quarantine_rate').breached).toBe(false)
})

test('a slow sink breaches the latency SLO, until its records have left the window', async () => {
  const slow = customSink({ name: 'slow', write: () => new Promise((resolve) => setTimeout(resolve, 300)) })
  const { feed, log } = watched([], { window: '1s', latency: '100ms' }, slow)
  feed(good(5))
  await until(() => log.lines.length === 2)
  expect(log.lines).toMatchObject([
    { event: 'slo_breached', slo: 'latency' },
    { event: 'slo_recovered', slo: 'latency' },
  ])
  expect(log.lines[0].value).toBeGreaterThan(0.29)
})
