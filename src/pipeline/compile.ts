import { createHash } from 'node:crypto'
import { compileCondition } from '../languages/painless/compile.js'
import { jsonText } from '../record/json-writer.js'
import { isFields, type Value } from '../record/value.js'
import { ConfigError, type KeyPath, UsageError, under } from '../support/errors.js'
import { parseOptions } from '../support/parse-options.js'
import { suggest } from '../support/suggest.js'
import { CallGuard, type CallingContext, namingPipeline } from './calls.js'
import { definitionSchema, optionsOf } from './definition.js'
import { isRecoverable, runHandler } from './handlers.js'
import { Probe, type ProcessorNode, StepStats } from './node.js'
import { type Processor, type Resources, type Step, TERMINATE } from './processor.js'
import { sequence } from './sequence.js'

/** One definition, compiled. `nodes` are its top-level processors. */
export interface PipelineUnit {
  readonly name: string
  readonly run: Step
  readonly nodes: readonly ProcessorNode[]
  readonly stats: StepStats
}

/** A pipeline with the pipelines that it calls. */
export interface CompiledPipeline {
  readonly name: string
  /** The definition's `version`, with a hash of its content and that of the pipelines that it calls. */
  readonly version: string
  /** Returns a `Failure` that no handler took, `DROP`, `REROUTE` or nothing. */
  readonly run: Step
  readonly units: ReadonlyMap<string, PipelineUnit>
  readonly probe: Probe
  readonly needsBudget: boolean
  /** Resolves once its tables have loaded. */
  readonly ready: Promise<unknown>
  close(): void
}

interface CompileResources extends Resources {
  /** Lets several pipelines that run in one stage share a probe. */
  readonly probe?: Probe
}

/** A mistake inside a named pipeline. Its path starts at that pipeline's definition. */
export class NamedPipelineError extends UsageError {
  constructor(
    readonly pipeline: string,
    readonly mistake: ConfigError,
  ) {
    super(`pipeline "${pipeline}", ${mistake.path.join('.')}: ${mistake.message}`)
  }
}

class Compiler {
  readonly probe: Probe
  readonly units = new Map<string, PipelineUnit>()
  readonly hash = createHash('sha256')
  readonly waits: Promise<unknown>[] = []
  readonly closers: (() => void)[] = []
  needsBudget = false
  private readonly callers: string[] = []
  /** Pipelines that a templated name may lead to. */
  private readonly candidates = new Set<string>()
  private readonly guard = new CallGuard()

  constructor(
    private readonly catalog: ReadonlyMap<string, Processor>,
    private readonly resources: CompileResources,
  ) {
    this.probe = resources.probe ?? new Probe()
  }

  /** Candidates wait until no pipeline is half compiled, since a call that might be made is not yet a cycle. */
  root(name: string, definition: unknown): PipelineUnit {
    const unit = this.unit(name, definition)
    for (const candidate of this.candidates) this.named(candidate)
    return unit
  }

  private unit(name: string, definition: unknown): PipelineUnit {
    const { processors, on_failure } = parseOptions(definitionSchema, definition)
    const text = String(jsonText(definition as Value))
    this.hash.update(text)
    this.callers.push(name)
    const nodes = this.nodes(name, [], 'processors', processors)
    const body = sequence(nodes, this.probe)
    const handler = on_failure && sequence(this.nodes(name, [], 'on_failure', on_failure), this.probe)
    this.callers.pop()
    const stats = new StepStats()
    const handled: Step = (record) => {
      stats.count++
      let signal = body(record)
      if (signal === undefined) return undefined
      if (typeof signal !== 'symbol') stats.failed++
      if (handler !== undefined && isRecoverable(signal)) {
        record.rescue(signal)
        signal = runHandler(handler, signal, record)
      }
      return signal === TERMINATE ? undefined : signal
    }
    const run = this.guard.around(name, text.includes('_ingest.pipeline') ? namingPipeline(name, handled) : handled)
    const unit = { name, run, nodes, stats }
    this.units.set(name, unit)
    return unit
  }

  private named(name: string): Step | undefined {
    if (this.callers.includes(name)) {
      throw new ConfigError(
        `pipelines call each other in a cycle: ${[...this.callers, name].join(' -> ')}; remove one call`,
      )
    }
    const known = this.units.get(name)
    const definition = this.resources.pipelines?.get(name)
    if (known !== undefined || definition === undefined) return known?.run
    const depth = this.callers.length
    try {
      return this.unit(name, definition).run
    } catch (error) {
      this.callers.length = depth
      throw error instanceof ConfigError ? new NamedPipelineError(name, error) : error
    }
  }

  private nodes(pipeline: string, parent: KeyPath, key: string, definitions: readonly unknown[]): ProcessorNode[] {
    return definitions.flatMap((definition, i) =>
      under([key, i], () => this.entry(pipeline, [...parent, key, i], definition)),
    )
  }

  /** The engines let one list entry hold several processors. */
  private entry(pipeline: string, place: KeyPath, definition: unknown): ProcessorNode[] {
    if (!isFields(definition))
      throw new ConfigError('expected a processor, such as { "set": { "field": "a", "value": 1 } }')
    return Object.entries(definition).map(([type, options]) =>
      under([type], () => this.node(pipeline, place, type, options)),
    )
  }

  private node(pipeline: string, place: KeyPath, type: string, given: unknown): ProcessorNode {
    const processor = this.catalog.get(type)
    if (processor === undefined)
      throw new ConfigError(`unsupported processor; ${suggest(type, [...this.catalog.keys()])}`)
    const options = optionsOf(processor, given)
    let needsBudget = false
    const context: CallingContext = {
      resources: this.resources,
      nested: (key, definition) =>
        sequence(
          under([key], () => this.entry(pipeline, [...place, type, key], definition)),
          this.probe,
        ),
      pipeline: (name) => this.named(name),
      pipelinesMatching: (matches) => {
        this.guard.enabled = true
        for (const name of this.resources.pipelines?.keys() ?? []) if (matches(name)) this.candidates.add(name)
        return (name) => this.units.get(name)?.run
      },
      ignoresFailure: options.ignore_failure,
      needsBudget: () => {
        needsBudget = true
        this.needsBudget = true
      },
      waitFor: (ready) => this.waits.push(ready),
      onClose: (close) => this.closers.push(close),
    }
    const { source, params } = typeof options.if === 'object' ? options.if : { source: options.if, params: undefined }
    return {
      type,
      tag: options.tag,
      description: options.description,
      pipeline,
      step: place.join('.'),
      run: processor.create(options, context),
      conditionSource: source,
      condition: source === undefined ? undefined : under(['if'], () => compileCondition(source, context, params)),
      ignoreFailure: options.ignore_failure,
      onFailure:
        options.on_failure &&
        sequence(this.nodes(pipeline, [...place, type], 'on_failure', options.on_failure), this.probe),
      needsBudget,
      stats: new StepStats(),
    }
  }
}

/** Throws a `ConfigError` for a mistake in `definition`, and a `NamedPipelineError` for one in a pipeline that it calls. */
export function compilePipeline(
  name: string,
  definition: unknown,
  catalog: ReadonlyMap<string, Processor>,
  resources: CompileResources = {},
): CompiledPipeline {
  const compiler = new Compiler(catalog, resources)
  const close = (): void => {
    for (const closer of compiler.closers.splice(0)) closer()
  }
  try {
    const { run } = compiler.root(name, definition)
    const { units, probe, needsBudget } = compiler
    const version = `${(definition as { version?: number }).version ?? 0}-${compiler.hash.digest('hex').slice(0, 12)}`
    return { name, version, run, units, probe, needsBudget, ready: Promise.all(compiler.waits), close }
  } catch (error) {
    void Promise.allSettled(compiler.waits)
    close()
    throw error
  }
}
