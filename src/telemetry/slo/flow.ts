import type { SloOptions } from '../../config/telemetry.js'
import type { Source } from '../../flow/source.js'
import type { Monitor } from '../figures/monitor.js'
import type { ProcessorTally, Tally } from '../figures/steps.js'
import { Window } from '../figures/window.js'
import { type Objective, SloBoard, type SloState, type Verdict } from './board.js'
import { Brake } from './brake.js'
import { QuarantineRate } from './quarantine-rate.js'
import { durationText, percent } from './wording.js'

function quarantineRate({ streams, failures }: Monitor, options: SloOptions): Objective {
  const rate = new QuarantineRate(streams.source.ledger, options)
  const limit = options.quarantine_rate
  const judge = (now: number): Verdict => {
    const { share, text } = rate.read(now)
    if (share <= limit) return { value: share }
    const { cause, ...whose } = failures.culprit() ?? {}
    const reason = `${text}, above the limit of ${percent(limit)}${cause ? `; most often ${cause}` : ''}`
    return { value: share, reason, ...whose }
  }
  return { name: 'quarantine_rate', unit: 'ratio', limit, calmMillis: options.window / 4, judge }
}

function processorFailures({ steps }: Monitor, options: SloOptions): Objective {
  const { processor_failures: limit, min_records, window: millis } = options
  const windows = new WeakMap<Tally, Window>()
  const riseOf = ({ node, tally }: ProcessorTally, now: number): number => {
    const { count, failed } = tally.stats
    if (!windows.has(tally)) windows.set(tally, new Window(millis, now, [0, 0], min_records))
    const window = windows.get(tally)!
    const [records, failures] = window.growth(now, [count, failed]) as [number, number]
    if (records < min_records) return 0
    // A failing condition counts as a failure and not as a run.
    const share = Math.min(1, failures / records)
    if (!node.ignoreFailure && node.onFailure === undefined) return share
    // Pipelines use handled failures to choose between formats, so only a change in them is news.
    const [earlierRecords, earlierFailures] = window.start as [number, number]
    return earlierRecords < min_records ? 0 : share - earlierFailures / earlierRecords
  }
  const judge = (now: number): Verdict => {
    let worst: Verdict = { value: 0 }
    for (const processor of steps.processors) {
      const value = riseOf(processor, now)
      if (value <= worst.value) continue
      const { type, tag, step, pipeline } = processor.node
      const reason = `failures of ${type} (${tag ?? step}) in pipeline ${pipeline} are up by ${percent(value)} of its records, above the limit of ${percent(limit)}`
      worst = value > limit ? { value, reason, pipeline } : { value }
    }
    return worst
  }
  return { name: 'processor_failures', unit: 'ratio', limit, calmMillis: millis / 4, judge }
}

function latency(monitor: Monitor, { latency: limit, window }: SloOptions): Objective {
  const judge = (): Verdict => {
    const p99 = monitor.latency.quantile(0.99) ?? 0
    const reason = `the p99 from read to settled is ${durationText(p99)}, above the limit of ${durationText(limit)}`
    return { value: p99 / 1000, reason: p99 > limit ? reason : undefined }
  }
  return { name: 'latency', unit: 'seconds', limit: limit / 1000, calmMillis: window / 4, judge }
}

/** A quiet source fills no buffer, so an outage counts even while the source still has room. */
function paused(source: Source, { paused: limit }: SloOptions, brake: Brake): Objective {
  const judge = (): Verdict => {
    const outages = [...source.ledger.health.outages]
    const waited = brake.reason === undefined ? source.pausedFor : 0
    const millis = Math.max(waited, ...outages.map(([, { since }]) => Date.now() - since))
    const causes = outages.map(([component, { reason }]) => `${component} is unavailable (${reason})`)
    const reason = `the source has been paused for ${durationText(millis)}: ${causes.join('; ') || 'a stage or a sink takes no records'}`
    return { value: millis / 1000, reason: millis > limit ? reason : undefined }
  }
  return { name: 'paused', unit: 'seconds', limit: limit / 1000, judge }
}

function pauseAbove({ failures }: Monitor, { pause_above: limit }: SloOptions, brake: Brake): Objective {
  const judge = (): Verdict => {
    brake.check()
    if (brake.reason === undefined) return { value: brake.share }
    const { cause, ...whose } = failures.culprit() ?? {}
    return { value: brake.share, reason: brake.reason, ...whose }
  }
  return { name: 'pause_above', unit: 'ratio', limit, judge }
}

/** Judges a topology's objectives at each tick of its monitor. */
export function watchFlow(
  monitor: Monitor,
  options: SloOptions,
  onChange: (state: SloState) => void,
): { board: SloBoard; brake: Brake } {
  const { source } = monitor.streams
  const brake = new Brake(source, options)
  const objectives = [
    quarantineRate(monitor, options),
    processorFailures(monitor, options),
    latency(monitor, options),
    paused(source, options, brake),
    pauseAbove(monitor, options, brake),
  ]
  const board = new SloBoard(objectives, onChange)
  monitor.onTick = () => board.evaluate()
  return { board, brake }
}
