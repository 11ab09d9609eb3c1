import { z } from 'zod'
import { parseTemplate } from '../../languages/template/parse.js'
import { compileTemplate } from '../../languages/template/template.js'
import type { CallingContext } from '../../pipeline/calls.js'
import { defineProcessor } from '../../pipeline/processor.js'
import { type Failure, failed, quoted } from '../../record/failure.js'
import { ConfigError, under } from '../../support/errors.js'
import { suggest } from '../../support/suggest.js'
import { matchesPieces } from './paths.js'

function missingPipeline(name: string): Failure {
  return failed('MissingPipeline', `Pipeline processor configured for non-existent pipeline ${quoted(name)}`)
}

/** The fixed text around a template's tags. */
function fixedPieces(template: string): string[] {
  const pieces = ['']
  for (const part of parseTemplate(template)) {
    if (part.type === 'text') pieces[pieces.length - 1] += part.text
    else pieces.push('')
  }
  return pieces
}

export const pipelineProcessor = defineProcessor({
  name: 'pipeline',
  summary: 'Runs another of the named pipelines, and then goes on.',
  options: z.object({
    name: z
      .string()
      .describe('The pipeline. It may be a template, and then every pipeline that it could name is loaded.'),
    ignore_missing_pipeline: z.boolean().default(false).describe('Do nothing when there is no such pipeline.'),
  }),
  create({ name, ignore_missing_pipeline }, context: CallingContext) {
    const template = under(['name'], () => compileTemplate(name))
    const whenMissing = ignore_missing_pipeline ? (): undefined => undefined : missingPipeline
    if (template.constant === undefined) {
      const pieces = fixedPieces(name)
      const find = context.pipelinesMatching((candidate) => matchesPieces(pieces, candidate))
      return (record) => {
        const chosen = template(record)
        const run = find(chosen)
        return run === undefined ? whenMissing(chosen) : run(record)
      }
    }
    const run = under(['name'], () => context.pipeline(name))
    if (run !== undefined) return run
    if (ignore_missing_pipeline || context.ignoresFailure) return () => whenMissing(name)
    const known = [...(context.resources.pipelines?.keys() ?? [])]
    const fix = known.length > 0 ? suggest(name, known) : 'add it to the named pipelines or set ignore_missing_pipeline'
    throw new ConfigError(`there is no pipeline named "${name}"; ${fix}`, ['name'])
  },
})
