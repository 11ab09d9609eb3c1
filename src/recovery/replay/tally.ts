import type { Redactor } from '../../governance/redactor.js'
import type { DeadLetter } from '../../record/dead-letter.js'
import type { FailureClass } from '../../record/failure.js'
import type { Fate } from '../../sources/evidence.js'
import { causeOf, OTHER_CAUSES } from '../cause.js'
import type { Attempt } from './attempt.js'

export interface CauseCount {
  count: number
  failure_class: FailureClass
  code: string
  stage: string | null
  /** The message that its records share, less their values. */
  cause: string
  /** One of its records, and that record's redacted message. */
  sample: { id: string; message: string }
}

export interface Counts {
  /** The pending records that matched at the start. Another replay may take some of them. */
  total: number
  /** Delivered or dropped. */
  replayed: number
  failed: number
  /** Of `replayed`. */
  dropped: number
  overwritten: number
  /** Of `failed`: another document holds the `_id`. */
  held: number
}

type Problem = Pick<DeadLetter, 'failureClass' | 'code' | 'stage' | 'message' | 'payload'>

export const HELD = 'another document holds its _id; replay with --overwrite to replace that document'

/** Past this many, new causes are counted by their code alone. */
const MAX_CAUSES = 100

/** Counts outcomes, and failures by cause. */
export class Tally {
  readonly counts: Counts
  private readonly byCause = new Map<string, CauseCount>()

  constructor(
    total: number,
    private readonly redactor: Redactor,
  ) {
    this.counts = { total, replayed: 0, failed: 0, dropped: 0, overwritten: 0, held: 0 }
  }

  /** The largest first. */
  get causes(): CauseCount[] {
    return [...this.byCause.values()].sort((a, b) => b.count - a.count)
  }

  add({ record, ruling }: Attempt, fate: Fate): void {
    const { counts } = this
    if (typeof fate !== 'string') this.fail(record.id, fate)
    else if (ruling === 'held') {
      counts.held++
      this.fail(record.id, { failureClass: 'REJECTED', code: 'IdHeld', message: HELD, payload: null })
    } else {
      counts.replayed++
      if (ruling === 'overwritten') counts.overwritten++
      else if (ruling === undefined && fate === 'dropped') counts.dropped++
    }
  }

  addUnreadable(id: string, message: string): void {
    this.fail(id, { failureClass: 'UNKNOWN', code: 'Unreadable', message, payload: null })
  }

  private fail(id: string, problem: Problem): void {
    const { failureClass, code, stage = null } = problem
    this.counts.failed++
    const site = `${failureClass} ${code} ${stage}`
    const own = `${site} ${causeOf(problem.message)}`
    const key = this.byCause.has(own) || this.byCause.size < MAX_CAUSES ? own : site
    if (!this.byCause.has(key)) {
      const message = this.redactor.messages([problem])[0]!
      const cause = key === own ? causeOf(message) : OTHER_CAUSES
      this.byCause.set(key, { count: 0, failure_class: failureClass, code, stage, cause, sample: { id, message } })
    }
    this.byCause.get(key)!.count++
  }
}
