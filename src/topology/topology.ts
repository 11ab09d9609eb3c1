import type { Transform, Writable } from 'node:stream'
import { finished, pipeline } from 'node:stream/promises'
import type { Config } from '../config/schema.js'
import type { Source } from '../flow/source.js'
import { protectionOf } from '../governance/protection.js'
import type { Work } from '../pipeline/work.js'
import type { Totals } from '../record/ledger.js'
import { decodingOptions, parse } from '../stages/parse.js'
import { WorkStage } from '../stages/work-stage.js'
import { LazaretError, under } from '../support/errors.js'
import type { Logger } from '../support/log.js'
import { buildDeadLetters, buildSink, buildSource, pick } from './ends.js'
import { loadProcessing } from './processing.js'

/** What `test`, `replay` and the console put in place of the configured ends. */
interface TopologyParts {
  log: Logger
  source?: Source
  sink?: Writable
  deadLetters?: Writable
  /** From `loadProcessing`. The topology closes it. */
  processing?: Work
  /** Stages to run just before the sink. */
  beforeSink?: readonly Transform[]
}

export class Topology {
  constructor(
    private readonly config: Config,
    readonly source: Source,
    readonly processing: WorkStage,
    readonly stages: readonly Transform[],
    readonly sink: Writable,
    readonly deadLetters: Writable,
  ) {
    this.label(processing.work, config)
  }

  /** Resolves when the source has ended and each record has settled. */
  async run(): Promise<Totals> {
    const { source, deadLetters } = this
    source.sideOutput.pipe(deadLetters)
    const streams = [source, ...this.stages, this.sink]
    // A failed pipeline rejects before its streams have closed, and the source saves its position as it closes.
    const closed = [...streams, deadLetters].map((stream) => new Promise((resolve) => stream.once('close', resolve)))
    try {
      await pipeline(streams)
      await finished(deadLetters)
    } finally {
      await Promise.all(closed)
    }
    return source.totals
  }

  /** Stops reading, and fails the run if what was read has not settled by `drain_timeout`. */
  drain(): void {
    this.source.stop()
    const giveUp = (): void => {
      const { inFlight } = this.source.ledger
      this.source.destroy(
        new LazaretError(`${inFlight} records had not settled by drain_timeout; they were not acknowledged`),
      )
    }
    const timer = setTimeout(giveUp, this.config.drain_timeout)
    this.source.once('close', () => clearTimeout(timer))
  }

  /** Swaps the pipelines, rules and tables between two batches. */
  replace(processing: Work, config: Config = this.config): void {
    this.processing.replace(processing)
    this.label(processing, config)
    this.source.emit('reconfigured', config)
  }

  private label(work: Work, config: Config): void {
    this.source.ledger.pipeline = config.pipeline === undefined ? undefined : work.pipelines?.[0]
  }
}

/** The one place where a config becomes streams. Nothing is read or sent until `run`. */
export async function buildTopology(config: Config, parts: TopologyParts): Promise<Topology> {
  const { log } = parts
  const { budget, high_water_mark } = config
  const work = parts.processing ?? (await loadProcessing(config, log))
  try {
    const protection = protectionOf(config)
    const custom =
      config.stages.length === 0
        ? []
        : await (await import('../stages/custom/load.js')).loadCustomStages(config.stages, log)
    const { source: configured } = config
    if (configured.type === 'kafka' && configured.format === 'avro') {
      // Built only to check it now, where otherwise a bad schema would show at the first record.
      const { avroDecoder } = await import('../stages/avro/decoder.js')
      under(['source'], () => avroDecoder(configured.avro))
    }
    const source = parts.source ?? (await buildSource(config, log, protection))
    const sink = parts.sink ?? (await buildSink(config))
    const deadLetters = parts.deadLetters ?? (await buildDeadLetters(config, log, protection))
    const processing = new WorkStage('pipeline', work, { budget, high_water_mark })
    const decoding = parse({ ...pick(decodingOptions, config.source), high_water_mark })
    return new Topology(
      config,
      source,
      processing,
      [decoding, processing, ...custom, ...(parts.beforeSink ?? [])],
      sink,
      deadLetters,
    )
  } catch (error) {
    work.close?.()
    throw error
  }
}
