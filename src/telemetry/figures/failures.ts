import type { DeadLetter } from '../../record/dead-letter.js'
import type { Point } from '../metrics/metric.js'

/** Stands for the values that have no series of their own. */
const OTHER = '_other'

/** Tenants that get a label at their first failure. Junk from broken records can use these up. */
const TENANTS_ON_SIGHT = 50
/** The rest of the places are kept for tenants that fail this often. */
const FAILURES_TO_EARN_A_PLACE = 20
const MAX_TENANTS = 100
const MAX_CANDIDATES = 2000
const MAX_TENANT_LENGTH = 128
/** Past the first limit a new series loses its tenant, and past the second all but its class. */
const SERIES_WITH_TENANTS = 1000
const MAX_SERIES = 1500
const RECENT_SERIES = 8

type FailureLabels = Record<'class' | 'code' | 'stage' | 'tag' | 'pipeline' | 'source' | 'tenant', string>

interface Series {
  readonly labels: FailureLabels
  count: number
  /** The count, fading with age. */
  recent: number
}

/** All that leaves the process about a tenant. */
type TenantView = (name: string) => { tenant: string; owner?: string }

/** What lies behind recent failures. It names a tenant only if most of them are that tenant's. */
interface Culprit {
  cause: string
  pipeline: string | undefined
  tenant?: string
  /** The tenant's own. */
  owner?: string
}

function labelsOf(letter: DeadLetter, tenant: string): FailureLabels {
  const { failureClass, code, stage = '', tag = '', source } = letter
  const pipeline = letter.failedPipeline ?? letter.pipeline?.name ?? ''
  // Paths change with each rotation, so files share one label.
  const from = source.type === 'kafka' ? source.topic : source.type
  return { class: failureClass, code, stage, tag, pipeline, source: from, tenant }
}

function keyOf({ class: failureClass, code, stage, tag, pipeline, source, tenant }: FailureLabels): string {
  return `${failureClass}\n${code}\n${stage}\n${tag}\n${pipeline}\n${source}\n${tenant}`
}

function areSame(a: FailureLabels, b: FailureLabels): boolean {
  const isSameCause = a.code === b.code && a.class === b.class && a.stage === b.stage && a.tag === b.tag
  return isSameCause && a.pipeline === b.pipeline && a.source === b.source && a.tenant === b.tenant
}

/** Counts dead letters by cause, source and tenant, in a bounded number of series whose sum is always exact. */
export class FailureCounts {
  private readonly series = new Map<string, Series>()
  private readonly tenants = new Map<string, ReturnType<TenantView>>()
  private readonly candidates = new Map<string, number>()

  constructor(private readonly viewOf: TenantView) {}

  add(letters: readonly DeadLetter[]): void {
    const recent: Series[] = []
    for (const letter of letters) {
      const labels = labelsOf(letter, this.tenantLabel(letter.tenant))
      // Neighbours mostly share a cause, and comparing labels is far cheaper than hashing their key.
      let series = recent.find((known) => areSame(known.labels, labels))
      if (series === undefined) {
        series = this.seriesOf(labels)
        if (recent.length < RECENT_SERIES) recent.push(series)
      }
      series.count++
      series.recent++
    }
  }

  /** Tenants whose names are redacted alike share a series. */
  points(): Point[] {
    const points = new Map<string, [number, FailureLabels]>()
    for (const { count, labels } of this.series.values()) {
      const shown = { ...labels, tenant: this.tenants.get(labels.tenant)?.tenant ?? labels.tenant }
      const key = keyOf(shown)
      points.set(key, [count + (points.get(key)?.[0] ?? 0), shown])
    }
    return [...points.values()]
  }

  fade(factor: number): void {
    for (const series of this.series.values()) series.recent *= factor
  }

  culprit(): Culprit | undefined {
    const cause = this.commonest(({ class: failureClass, code, stage, tag }) =>
      [failureClass, code, stage && `in ${stage}`, tag && `(${tag})`].filter(Boolean).join(' '),
    )
    if (cause === undefined) return undefined
    const { name: tenant, share } = this.commonest((labels) => labels.tenant)!
    const pipeline = this.commonest((labels) => labels.pipeline)!.name
    const whose = share > 0.5 ? this.tenants.get(tenant) : undefined
    return { cause: cause.name, pipeline: pipeline === '' || pipeline === OTHER ? undefined : pipeline, ...whose }
  }

  private commonest(nameOf: (labels: FailureLabels) => string): { name: string; share: number } | undefined {
    const weights = new Map<string, number>()
    let total = 0
    for (const { labels, recent } of this.series.values()) {
      const name = nameOf(labels)
      weights.set(name, (weights.get(name) ?? 0) + recent)
      total += recent
    }
    const [top] = [...weights].sort((a, b) => b[1] - a[1])
    return top && { name: top[0], share: top[1] / total }
  }

  private tenantLabel(tenant: string | undefined): string {
    const { tenants, candidates } = this
    if (!tenant || tenants.has(tenant)) return tenant ?? ''
    if (tenants.size >= MAX_TENANTS || tenant.length > MAX_TENANT_LENGTH) return OTHER
    // A slice of a record would keep the text of its whole batch alive.
    const name = Buffer.from(tenant).toString()
    const failures = (candidates.get(name) ?? 0) + 1
    if (tenants.size < TENANTS_ON_SIGHT || failures >= FAILURES_TO_EARN_A_PLACE) {
      tenants.set(name, this.viewOf(name))
      return name
    }
    if (candidates.size >= MAX_CANDIDATES) candidates.clear()
    candidates.set(name, failures)
    return OTHER
  }

  private seriesOf(wanted: FailureLabels): Series {
    const known = this.series.get(keyOf(wanted))
    if (known !== undefined) return known
    const labels = structuredClone(wanted)
    if (this.series.size >= SERIES_WITH_TENANTS && labels.tenant !== '') labels.tenant = OTHER
    if (this.series.size >= MAX_SERIES && !this.series.has(keyOf(labels)))
      Object.assign(labels, { code: OTHER, stage: OTHER, tag: OTHER, pipeline: OTHER, source: OTHER, tenant: OTHER })
    const key = keyOf(labels)
    if (!this.series.has(key)) this.series.set(key, { labels, count: 0, recent: 0 })
    return this.series.get(key)!
  }
}
