import type { CompiledPipeline, PipelineUnit } from '../../pipeline/compile.js'
import { type ProcessorNode, StepStats } from '../../pipeline/node.js'
import type { Work } from '../../pipeline/work.js'
import type { WorkStage } from '../../stages/work-stage.js'

function sum(parts: readonly StepStats[]): StepStats {
  const total = new StepStats()
  for (const { count, failed, millis } of parts) {
    total.count += count
    total.failed += failed
    total.millis += millis
  }
  return total
}

/** The counts of one pipeline or processor, over each copy and each version of it. */
export class Tally {
  private folded = new StepStats()
  /** The last version's, which may still be finishing a batch. */
  private retired: StepStats[] = []
  private live: StepStats[] = []

  get stats(): StepStats {
    return sum([this.folded, ...this.retired, ...this.live])
  }

  add(stats: StepStats): void {
    this.live.push(stats)
  }

  /** Keeps the counts so far, to go on from them with a new version. */
  retire(): this {
    this.folded = sum([this.folded, ...this.retired])
    this.retired = this.live.splice(0)
    return this
  }
}

export interface ProcessorTally {
  readonly node: ProcessorNode
  readonly tally: Tally
}

export interface PipelineTally {
  readonly tally: Tally
  /** Its top-level processors, in order. */
  readonly processors: Map<string, ProcessorTally>
}

function rootOf(pipeline: CompiledPipeline): PipelineUnit {
  return pipeline.units.get(pipeline.name)!
}

/** Counts by pipeline and processor that carry on through a reload, for each one that keeps its place. */
export class StepTallies {
  private works: Work[] = []
  private byName = new Map<string, PipelineTally>()
  private readonly records = new Tally()
  private readonly time = new Tally()

  constructor(private readonly stages: readonly WorkStage[]) {
    this.follow()
  }

  get pipelines(): ReadonlyMap<string, PipelineTally> {
    this.follow()
    return this.byName
  }

  get processors(): ProcessorTally[] {
    return [...this.pipelines.values()].flatMap(({ processors }) => [...processors.values()])
  }

  /** The pipelines that records enter, as against those that are called. */
  get entries(): CompiledPipeline[] {
    return this.stages.flatMap(({ work }) => work.pipelines ?? [])
  }

  /** Each record counts once, however many pipelines it passes through. */
  get total(): StepStats {
    this.follow()
    return { ...this.records.stats, millis: this.time.stats.millis }
  }

  /** Records that are inside the named pipeline, or any, between two turns of the event loop. */
  current(name?: string): number {
    const stages = this.stages.filter(({ work }) => name === undefined || work.pipelines?.[0]?.name === name)
    return stages.reduce((total, { current }) => total + current, 0)
  }

  /** Takes up the work that the stages now run. */
  follow(): void {
    if (this.stages.every(({ work }, i) => work === this.works[i])) return
    this.works = this.stages.map(({ work }) => work)
    const before = this.byName
    this.byName = new Map()
    this.records.retire()
    this.time.retire()
    for (const pipeline of this.entries) {
      this.records.add(rootOf(pipeline).stats)
      for (const { stats } of rootOf(pipeline).nodes) this.time.add(stats)
      for (const unit of pipeline.units.values()) this.track(unit, before.get(unit.name))
    }
  }

  private track({ name, nodes, stats }: PipelineUnit, before: PipelineTally | undefined): void {
    const pipeline: PipelineTally = this.byName.get(name) ?? {
      tally: before?.tally.retire() ?? new Tally(),
      processors: new Map(),
    }
    this.byName.set(name, pipeline)
    pipeline.tally.add(stats)
    for (const node of nodes) {
      const key = `${node.step} ${node.type} ${node.tag ?? ''}`
      const tally = pipeline.processors.get(key)?.tally ?? before?.processors.get(key)?.tally.retire() ?? new Tally()
      tally.add(node.stats)
      pipeline.processors.set(key, { node, tally })
    }
  }
}
