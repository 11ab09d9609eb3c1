import { gauge, type Metric } from '../metrics/metric.js'

/** One look at an objective. */
export interface Verdict {
  value: number
  /** Says what is wrong, if anything is. It holds no record content. */
  reason?: string
  /** Whose failures they mostly are. */
  pipeline?: string
  tenant?: string
  /** The tenant's own, since a redacted name cannot be looked up. */
  owner?: string
}

export interface Objective {
  readonly name: string
  readonly unit: 'ratio' | 'seconds' | 'records'
  /** Infinite where the objective is off. */
  readonly limit: number
  /** A breach ends only after this long within the limit, so that a value near the limit does not flood the pager. */
  readonly calmMillis?: number
  judge(now: number): Verdict
}

export interface SloState extends Verdict, Pick<Objective, 'name' | 'unit' | 'limit'> {
  breached: boolean
  /** When the breach began, in ISO 8601. */
  since?: string
}

/** Judges objectives, and reports each breach and its end once. */
export class SloBoard {
  private readonly entries: { objective: Objective; state: SloState; failedAt: number }[]

  constructor(
    objectives: readonly Objective[],
    /** At the end of a breach it is given the state that has just ended, with `breached` cleared. */
    private readonly onChange: (state: SloState) => void,
  ) {
    this.entries = objectives
      .filter(({ limit }) => Number.isFinite(limit))
      .map((objective) => {
        const { name, unit, limit } = objective
        return { objective, state: { name, unit, limit, value: 0, breached: false }, failedAt: 0 }
      })
  }

  get states(): SloState[] {
    return this.entries.map(({ state }) => state)
  }

  get metric(): Metric {
    return gauge('slo.breached', '1 while an SLO is breached, and 0 otherwise.', () =>
      this.states.map(({ name, breached }) => [Number(breached), { slo: name }]),
    )
  }

  evaluate(now: number = performance.now()): void {
    for (const entry of this.entries) {
      const { objective, state: before } = entry
      const { name, unit, limit, calmMillis = 0 } = objective
      const { value, ...verdict } = objective.judge(now)
      const measure = { name, unit, limit, value }
      if (verdict.reason !== undefined) {
        entry.failedAt = now
        entry.state = { ...measure, breached: true, ...verdict, since: before.since ?? new Date().toISOString() }
        if (!before.breached) this.onChange(entry.state)
      } else if (before.breached && now - entry.failedAt < calmMillis) entry.state = { ...before, value }
      else {
        entry.state = { ...measure, breached: false }
        if (before.breached) this.onChange({ ...before, ...entry.state, reason: undefined })
      }
    }
  }
}
