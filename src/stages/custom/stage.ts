import type { Transform, TransformCallback } from 'node:stream'
import { z } from 'zod'
import { type Batch, misuseOf } from '../../flow/batch.js'
import { highWaterMark } from '../../flow/options.js'
import { BatchTransform } from '../../flow/stage.js'
import { IN_FLIGHT } from '../../record/receipt.js'
import { parseOptions } from '../../support/parse-options.js'
import type { Outcome, StageFunction } from './call.js'
import { callOptions } from './options.js'
import { type Job, Scheduler, type UserCode } from './scheduler.js'

const isFunction = (value: unknown): boolean => typeof value === 'function'

export const ownStageOptions = z.strictObject({
  name: z.string().min(1).describe('Names the stage in dead letters and logs.'),
  run: z
    .custom<StageFunction>(isFunction, 'expected a function of the document and a context')
    .describe('Changes `doc`, or returns another in its place.'),
  healthy: z
    .custom<NonNullable<UserCode['healthy']>>(isFunction, 'expected a function')
    .optional()
    .describe(
      'Asked during an outage, in place of trying a record. It returns `false` or throws while the dependency is down.',
    ),
  ...callOptions.shape,
  high_water_mark: highWaterMark,
})

type CustomStageOptions<Doc> = Omit<z.input<typeof ownStageOptions>, 'run'> & { run: StageFunction<Doc> }

interface HeldBatch {
  readonly batch: Batch
  unfinished: number
}

interface BatchJob extends Job {
  readonly held: HeldBatch
}

/** Later batches are worked on behind a stalled call, up to these bounds, and still leave in order. */
const MAX_HELD_RECORDS = 4096
const MAX_HELD_BATCHES = 256
/** How far it looks past a run of failures for a record that gets through. */
const MAX_HELD_IN_DOUBT = 32_768

class CustomStage extends BatchTransform {
  private readonly held: HeldBatch[] = []
  private heldRecords = 0
  private places = 0
  private scheduler: Scheduler<BatchJob> | undefined
  private isWanted = true
  private admitNext: TransformCallback | undefined
  private finishUp: TransformCallback | undefined

  constructor(private readonly code: z.output<typeof ownStageOptions>) {
    super(code.high_water_mark)
  }

  override _transform(batch: Batch, _encoding: string, done: TransformCallback): void {
    const misuse = misuseOf(batch, this.code.name)
    if (misuse !== undefined) return void done(misuse)
    this.scheduler ??= new Scheduler<BatchJob>(
      this.code,
      batch.ledger.health,
      (job, outcome) => this.apply(job, outcome),
      () => this.advance(),
    )
    // A delete has no document, and a rescued record is bound for quarantine already.
    const records = batch.records.filter(({ action, rescued }) => action !== 'delete' && rescued === undefined)
    const held = { batch, unfinished: records.length }
    batch.restore = undefined
    this.held.push(held)
    this.heldRecords += batch.records.length
    this.admitNext = done
    this.scheduler.add(records.map((record) => ({ record, held, place: this.places++, isRerun: batch.isRerun })))
    if (records.length === 0) this.advance()
  }

  override _flush(done: TransformCallback): void {
    this.finishUp = done
    this.advance()
  }

  override _read(size: number): void {
    this.isWanted = true
    queueMicrotask(() => this.advance())
    super._read(size)
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.scheduler?.close()
    done(error)
  }

  private apply({ record, held }: BatchJob, outcome: Outcome | undefined): void {
    held.unfinished--
    if (outcome === undefined) return
    if (outcome.kind === 'passed') record.doc = outcome.doc
    else if ('failure' in outcome) {
      outcome.failure.stage = this.code.name
      record.receipt.quarantine(record, outcome.failure)
    } else record.receipt.drop(record)
  }

  private advance(): void {
    if (this.destroyed) return
    while (this.held[0]?.unfinished === 0) {
      const { batch } = this.held.shift()!
      this.heldRecords -= batch.records.length
      batch.records = batch.records.filter(({ receipt, slot }) => receipt.outcomes[slot] === IN_FLIGHT)
      this.isWanted = this.push(batch)
    }
    const { admitNext, finishUp } = this
    const most = this.scheduler?.hasDoubts ? MAX_HELD_IN_DOUBT : MAX_HELD_RECORDS
    const hasRoom = this.heldRecords < most && this.held.length < MAX_HELD_BATCHES
    if (admitNext !== undefined && this.isWanted && hasRoom && !this.scheduler!.isBusy) {
      this.admitNext = undefined
      admitNext()
    } else if (finishUp !== undefined && this.held.length === 0) {
      this.finishUp = undefined
      this.scheduler?.close()
      finishUp()
    }
  }
}

/** Runs your own code, sync or async, on each record. Records leave in the order in which they came. */
export function customStage<Doc = Record<string, unknown>>(options: CustomStageOptions<Doc>): Transform {
  return new CustomStage(parseOptions(ownStageOptions, options))
}
