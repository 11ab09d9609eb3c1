import { PipelineLibrary, readPipeline } from '../config/pipeline-files.js'
import type { Config } from '../config/schema.js'
import { isFields, type Value } from '../record/value.js'
import type { RecordView } from '../recovery/views.js'
import { LazaretError } from '../support/errors.js'
import type { PipelineStep, RecordPage } from './contract.js'

type Steps = Pick<RecordPage, 'steps' | 'steps_note'>

/** These say what a processor works on. Its other options can hold secrets. */
const LABEL_KEYS = ['tag', 'field', 'name', 'target_field']

/** The pipeline that holds the failing processor, which may be one that the main one called. */
function definitionFor(config: Config, record: RecordView): Value | undefined {
  const main = config.pipeline === undefined ? undefined : readPipeline(config.pipeline)
  const name = record.failed_pipeline ?? record.pipeline
  if (name === null || name === main?.name) return main?.definition
  return new PipelineLibrary(config.pipelines).definitions.get(name)
}

function processorSteps(definition: Value | undefined, list: string, record: RecordView): PipelineStep[] {
  const entries = isFields(definition) ? definition[list] : undefined
  const [failedList, failedAt, holder] = record.step?.split('.') ?? []
  return (Array.isArray(entries) ? entries : []).flatMap((entry, at) =>
    Object.entries(isFields(entry) ? entry : {}).map(([type, given]): PipelineStep => {
      const options = isFields(given) ? given : {}
      const label = LABEL_KEYS.map((key) => options[key]).find((value) => typeof value === 'string')
      const isIt =
        holder === undefined ? type === record.stage && (options.tag ?? null) === record.tag : type === holder
      return { type, label: label ?? null, failed: list === failedList && String(at) === failedAt && isIt }
    }),
  )
}

function stepsThrough(definition: Value | undefined, config: Config, record: RecordView): PipelineStep[] {
  const stage = (type: string, label: string | null, failed: boolean): PipelineStep => ({ type, label, failed })
  const isOutside = record.step === null
  const handler = record.step?.startsWith('on_failure') ? processorSteps(definition, 'on_failure', record) : []
  const isInvalid = isOutside && record.stage === 'validate'
  const { after, unknown_partners, ...before } = config.validate ?? {}
  const hasRules = Object.keys(before).length > 0
  return [
    stage('parse', record.format, isOutside && record.boundary === 'edge' && !isInvalid),
    // A dead letter does not say which of the two sets of rules refused it, so with both the first stands for them.
    ...(hasRules ? [stage('validate', after ? 'before and after the pipeline' : null, isInvalid)] : []),
    ...processorSteps(definition, 'processors', record),
    ...handler.map((step) => ({ ...step, type: `on_failure: ${step.type}` })),
    ...(after && !hasRules ? [stage('validate', null, isInvalid)] : []),
    ...(isOutside && record.boundary === 'processing' && record.stage ? [stage(record.stage, record.tag, true)] : []),
    stage('sink', record.target.index ?? config.sink.type, record.boundary === 'sink'),
  ]
}

/** The steps as the files on disk have them, with the one that failed the record marked. */
export function stepsOf(config: Config, record: RecordView): Steps {
  try {
    const steps = stepsThrough(definitionFor(config, record), config, record)
    if (steps.some(({ failed }) => failed)) return { steps, steps_note: null }
    const place = [record.stage, record.tag, record.step].filter(Boolean).join(' ') || record.boundary
    return { steps, steps_note: `it failed at ${place}, and the pipeline on disk has changed there since` }
  } catch (error) {
    if (!(error instanceof LazaretError)) throw error
    return { steps: [], steps_note: 'the pipeline on disk cannot be read; see why with: lazaret validate' }
  }
}
