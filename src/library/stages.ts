import type { Transform } from 'node:stream'
import type { z } from 'zod'
import type { Processor } from '../pipeline/processor.js'
import { catalog } from '../processors/catalog.js'
import type { StageFunction } from '../stages/custom/call.js'
import * as custom from '../stages/custom/stage.js'
import { pipelineStage } from '../stages/ingest-pipeline.js'
import * as parsing from '../stages/parse.js'
import * as rules from '../stages/validate/stage.js'
import { naming } from './naming.js'
import type { Options } from './options.js'

/** Turns each record's bytes into a document, in the format that its source names. It goes straight after the source. */
export function parse(options?: Options['parse']): Transform {
  return naming('parse', () => parsing.parse(options))
}

/** Quarantines each record that breaks a rule. It can stand anywhere after `parse`. */
export function validate(options: Options['validate']): Transform {
  return naming('validate', () => rules.validate(options))
}

/** Runs your own code, sync or async, on each record. Records leave in the order in which they came. */
export function customStage<Doc = Record<string, unknown>>(
  options: Omit<Options['customStage'], 'run'> & {
    /** Changes `doc`, or returns another in its place. */
    run: StageFunction<Doc>
  },
): Transform {
  return naming('customStage', () => custom.customStage(options))
}

/** Runs a whole ingest pipeline definition, as Elasticsearch or OpenSearch takes it, in one stage. */
export function ingestPipeline(definition: object, settings?: Options['ingestPipeline']): Transform {
  return naming('ingestPipeline', () => pipelineStage(definition, settings))
}

/** Gives one processor as a stage of its own. */
export type ProcessorStage<Own> = (
  options: Own & Options['everyProcessor'],
  settings?: Options['ingestPipeline'],
) => Transform

function stageOf<Own>(processor: Processor): ProcessorStage<Own> {
  const { name } = processor
  return (options, settings = {}) => {
    const processors = [processor, ...(settings.processors ?? [])]
    return naming(name, () => pipelineStage({ processors: [{ [name]: options }] }, { name, ...settings, processors }), [
      'processors',
      0,
      name,
    ])
  }
}

/** Makes a function that gives your processor as a stage, as `set` and `grok` do for theirs. */
export function processorStage<Schema extends z.ZodObject>(
  processor: Processor<Schema>,
): ProcessorStage<z.input<Schema>> {
  return stageOf(processor)
}

export function builtInStage<Own>(name: string): ProcessorStage<Own> {
  return stageOf(catalog.get(name)!)
}
