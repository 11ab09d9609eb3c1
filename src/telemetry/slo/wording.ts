export function percent(share: number): string {
  return `${Number((share * 100).toPrecision(3))}%`
}

/** Each unit is used `from` a length at which it reads better than the next, so that a limit of 24h is not `1d`. */
const UNITS = [
  { unit: 'd', size: 86_400_000, from: 172_800_000 },
  { unit: 'h', size: 3_600_000, from: 7_200_000 },
  { unit: 'm', size: 60_000, from: 120_000 },
  { unit: 's', size: 1000, from: 1000 },
]

export function durationText(millis: number): string {
  const { unit, size } = UNITS.find(({ from }) => millis >= from) ?? { unit: 'ms', size: 1 }
  return `${Number((millis / size).toPrecision(3))}${unit}`
}
