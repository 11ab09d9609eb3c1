import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { FailureClass, Timeline } from '../../contract.js'
import { CLASS_NAMES, compact, moment, number, plural } from '../format.js'
import { href } from '../location.js'

const DAY = 86_400_000
const GRID = [4, 3, 2, 1, 0]
const TIME_LABELS = 6

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0)
}

function percent(share: number): string {
  return `${share * 100}%`
}

/** The smallest round top for the axis whose quarters are whole numbers. */
function axisTop(highest: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, highest / 4)))
  return 4 * power * [1, 2, 3, 5, 10].find((factor) => 4 * power * factor >= highest)!
}

export function Trend({ values, failureClass }: { values: number[]; failureClass: FailureClass }): VNode {
  const highest = Math.max(1, ...values)
  return (
    <svg class="trend" data-class={failureClass} viewBox={`0 0 ${values.length * 5} 28`} role="img">
      <title>{plural(sum(values), 'new failure')} in the last 24 hours</title>
      {values.map((value, i) => {
        const height = value === 0 ? 1 : 2 + (26 * value) / highest
        return <rect class={value === 0 ? 'zero' : undefined} x={i * 5} y={28 - height} width="3.5" height={height} />
      })}
    </svg>
  )
}

/** Stacked bars. The legend gives the totals, or the counts of the bar under the pointer. */
export function FailureChart({ timeline }: { timeline: Timeline }): VNode {
  const { start, step, buckets, series } = timeline
  const [active, setActive] = useState<number>()
  const classes = (Object.keys(CLASS_NAMES) as FailureClass[]).filter((name) => name in series)
  const totals = Array.from({ length: buckets }, (_, slot) => sum(classes.map((name) => series[name]![slot] ?? 0)))
  const top = axisTop(Math.max(...totals))
  const timeOf = (slot: number): string => new Date(start + slot * step).toISOString()
  const label = (slot: number): string =>
    step * buckets > 2 * DAY
      ? new Date(timeOf(slot)).toLocaleDateString('en', { month: 'short', day: 'numeric', timeZone: 'UTC' })
      : timeOf(slot).slice(11, 16)
  const bar = (slot: number): VNode => {
    let below = 0
    return (
      <a
        href={href('records', { state: 'all', since: timeOf(slot), until: timeOf(slot + 1) })}
        tabIndex={-1}
        aria-label={`${moment(timeOf(slot))}: ${plural(totals[slot]!, 'failure')}`}
        onPointerEnter={() => setActive(slot)}
      >
        <rect class="column" x={percent(slot / buckets)} width={percent(1 / buckets)} height="100%" />
        {classes.map((name) => {
          const share = (series[name]![slot] ?? 0) / top
          below += share
          const box = { y: percent(1 - below), width: percent(0.72 / buckets), height: percent(share) }
          return share > 0 && <rect data-class={name} x={percent((slot + 0.14) / buckets)} {...box} />
        })}
      </a>
    )
  }
  // Counted from the epoch, so that the labels fall on round times.
  const labelEvery = Math.floor(buckets / TIME_LABELS)
  return (
    <div class="chart">
      <svg onPointerLeave={() => setActive(undefined)} aria-label={`${plural(sum(totals), 'failure')} by class`}>
        {GRID.map((line) => (
          <g key={line}>
            <line x2="100%" y1={percent(1 - line / 4)} y2={percent(1 - line / 4)} />
            <text class="count" x="-10" y={percent(1 - line / 4)} dy="4">
              {compact((top * line) / 4)}
            </text>
          </g>
        ))}
        {totals.map((total, slot) => total > 0 && bar(slot))}
        {totals.map(
          (_, slot) =>
            (start / step + slot) % labelEvery === 0 && (
              <text x={percent((slot + 0.5) / buckets)} y="100%" dy="20">
                {label(slot)}
              </text>
            ),
        )}
      </svg>
      <div class="legend">
        {classes.map((name) => (
          <a key={name} data-class={name} href={href('groups', { class: name })}>
            {CLASS_NAMES[name]}
            <strong>{number(active === undefined ? sum(series[name]!) : (series[name]![active] ?? 0))}</strong>
          </a>
        ))}
        {classes.length === 0 && 'Nothing failed in this period.'}
        <small>{active === undefined ? 'Times are in UTC' : moment(timeOf(active))}</small>
      </div>
    </div>
  )
}
