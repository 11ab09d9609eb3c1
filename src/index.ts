export { customDeadLetters, type Destination } from './flow/sink.js'
export type { Protection } from './governance/protection.js'
export type { Options } from './library/options.js'
export * from './library/processors.js'
export * from './library/sinks.js'
export * from './library/sources.js'
export { customStage, ingestPipeline, type ProcessorStage, parse, processorStage, validate } from './library/stages.js'
export { instrument } from './library/telemetry.js'
export {
  DROP,
  defineProcessor,
  type Processor,
  type ProcessorContext,
  type Signal,
  type Step,
} from './pipeline/processor.js'
export type { DeadLetter } from './record/dead-letter.js'
export { Failure, type FailureClass, failed } from './record/failure.js'
export { type Field, field } from './record/field.js'
export type { Totals } from './record/ledger.js'
export type { Coordinates } from './record/origin.js'
export type { IngestRecord } from './record/record.js'
export { double, type Fields, TypedNumber, type Value } from './record/value.js'
export { documentSink, type OutgoingDocument } from './sinks/documents.js'
export type { StageContext, StageFunction } from './stages/custom/call.js'
export { AuthError, ConfigError, FatalError, LazaretError } from './support/errors.js'
export type { Logger } from './support/log.js'
export type { Instrumentation, InstrumentOptions } from './telemetry/instrument.js'
export type { SloState } from './telemetry/slo/board.js'
