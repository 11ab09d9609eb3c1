import type { z } from 'zod'
import type { Failure } from '../record/failure.js'
import type { IngestRecord } from '../record/record.js'
import type { Logger } from '../support/log.js'

/** The record is dropped on purpose. */
export const DROP = Symbol('drop')
/** The rest of this pipeline is skipped. A pipeline that called it goes on. */
export const TERMINATE = Symbol('terminate')
/** The rest of this pipeline is skipped, and so is the rest of each pipeline that called it. */
export const REROUTE = Symbol('reroute')

export type Signal = Failure | typeof DROP | typeof TERMINATE | typeof REROUTE

/** Changes a record in place. `undefined` means go on. A step returns its failures and does not throw them. */
export type Step = (record: IngestRecord) => Signal | undefined

/** What processors may use from outside the pipeline definition. */
export interface Resources {
  /** Named pipeline definitions, for the `pipeline` processor. */
  readonly pipelines?: ReadonlyMap<string, unknown>
  /** The config's `enrich` section, checked. */
  readonly enrich?: unknown
  /** The config's `geoip` section, checked. */
  readonly geoip?: unknown
  readonly log?: Logger
}

export interface ProcessorContext {
  /** @internal */
  readonly resources: Resources
  /** Compiles a processor that this one holds under the option `key`. */
  nested(key: string, definition: unknown): Step
  /** Compiles a named pipeline, once. `undefined` where there is none. A cycle is a `ConfigError`. */
  pipeline(name: string): Step | undefined
  /** Says that the step's time is not bounded by the record's size, as with a regex or a script. */
  needsBudget(): void
  /** Holds records back until `ready` resolves. */
  waitFor(ready: Promise<unknown>): void
  /** Registers clean-up for when the pipeline is replaced or the run ends. */
  onClose(close: () => void): void
}

/** Validation, the fused pipeline, the stand-alone stage, `simulate` and the reference docs all come from this. */
export interface Processor<Options extends z.ZodObject = z.ZodObject> {
  readonly name: string
  /** One or two sentences for the reference. */
  readonly summary: string
  /** Its own options, each with a description. `if`, `tag`, `on_failure` and the like are added for it. */
  readonly options: Options
  /** Runs once at load, so every choice that the options settle is made here. It refuses with a `ConfigError`. */
  create(options: z.output<Options>, context: ProcessorContext): Step
}

export function defineProcessor<Options extends z.ZodObject>(processor: Processor<Options>): Processor<Options> {
  return processor
}
