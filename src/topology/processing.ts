import { PipelineLibrary, readPipeline } from '../config/pipeline-files.js'
import type { Config } from '../config/schema.js'
import type { CompiledPipeline } from '../pipeline/compile.js'
import { Probe } from '../pipeline/node.js'
import { REROUTE, type Resources, type Step } from '../pipeline/processor.js'
import { pipelineWork, type Work } from '../pipeline/work.js'
import { Failure, failed, quoted } from '../record/failure.js'
import { under } from '../support/errors.js'
import type { Logger } from '../support/log.js'

export function resourcesOf(config: Config, log: Logger): Resources {
  return { enrich: config.enrich, geoip: config.geoip, log }
}

/** Runs the pipeline that each record's sender named, or else the main one. */
function byRequest(main: Work | undefined, named: ReadonlyMap<string, Work>): Step {
  return (record) => {
    const name = record.receipt.origin.requested?.(record.slot)?.pipeline
    if (name === undefined) return main?.run(record)
    if (name === '_none') return undefined
    const work = named.get(name)
    return work === undefined ? failed('UnknownPipeline', `pipeline ${quoted(name)} does not exist`) : work.run(record)
  }
}

/** One piece of work serves both the rules and the pipeline, so that an interrupted record can start again from its bytes. */
function inOrder(before: Step | undefined, pipeline: Step | undefined, after: Step | undefined): Step {
  if (before === undefined && after === undefined) return pipeline ?? (() => undefined)
  return (record) => {
    if (record.action === 'delete') return pipeline?.(record)
    const signal = before?.(record) ?? pipeline?.(record)
    if (signal !== undefined && signal !== REROUTE) return signal
    const verdict = record.rescued === undefined ? after?.(record) : undefined
    return verdict instanceof Failure ? verdict : undefined
  }
}

async function loadRules({ validate, tenant_field }: Config): Promise<{ before?: Work; after?: Work }> {
  if (validate === undefined) return {}
  const { compileRules } = await import('../stages/validate/rules.js')
  return under(['validate'], () => compileRules(validate, tenant_field))
}

/** Reads the pipelines, rules and tables that the config names. This is all that a reload replaces. */
export async function loadProcessing(config: Config, log: Logger): Promise<Work> {
  const probe = new Probe()
  const resources = { ...resourcesOf(config, log), probe }
  const library = new PipelineLibrary(config.pipelines)
  const parts: Work[] = []
  const close = (): void => {
    for (const part of parts) part.close?.()
  }
  const own = (pipeline: CompiledPipeline): Work => {
    parts.push(pipelineWork(pipeline))
    return parts.at(-1)!
  }
  try {
    const main =
      config.pipeline === undefined ? undefined : own(library.compile(readPipeline(config.pipeline), resources))
    let pipeline = main?.run
    if (config.source.type === 'http') {
      const named = new Map(main === undefined ? [] : [[main.pipelines![0]!.name, main]])
      for (const [name, file] of library.files) named.set(name, own(library.compile(file, resources)))
      pipeline = byRequest(main, named)
    }
    const rules = await loadRules(config)
    // The rules are no processor, so a timeout in them must not be blamed on the last one that ran.
    const unblamed = (work: Work | undefined): Step | undefined =>
      work &&
      ((record) => {
        probe.running = undefined
        return work.run(record)
      })
    for (const part of [rules.before, rules.after]) if (part !== undefined) parts.push(part)
    await Promise.all(parts.map(({ ready }) => ready))
    return {
      run: inOrder(unblamed(rules.before), pipeline, unblamed(rules.after)),
      needsBudget: parts.some(({ needsBudget }) => needsBudget),
      probe,
      pipelines: parts.flatMap(({ pipelines }) => pipelines ?? []),
      close,
    }
  } catch (error) {
    void Promise.allSettled(parts.map(({ ready }) => ready))
    close()
    throw error
  }
}
