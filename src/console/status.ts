import { basename } from 'node:path'
import type { Config } from '../config/schema.js'
import type { SloState } from '../telemetry/slo/board.js'
import { durationText } from '../telemetry/slo/wording.js'
import type { Objective, Session } from './contract.js'

const TITLES: Record<string, string> = {
  backlog: 'Backlog',
  oldest_unreplayed: 'Oldest unreplayed',
  recovery_outage: 'Store outage',
}

export function objectiveOf({ name, breached, value, limit, unit }: SloState): Objective {
  const shown = (amount: number): string =>
    unit === 'seconds' ? durationText(Math.round(amount) * 1000) : amount.toLocaleString('en')
  return {
    name: TITLES[name] ?? name,
    breached,
    detail: `${value === 0 ? 'None' : shown(value)}, against a limit of ${shown(limit)}`,
  }
}

/** Names that tell one deployment's console from another's, with no address or credential in them. */
export function endsOf({ source, sink }: Config): Pick<Session, 'source' | 'sink'> {
  const files = (paths: string | string[]): string =>
    [paths]
      .flat()
      .map((path) => basename(path))
      .join(', ')
  return {
    source:
      source.type === 'kafka' ? source.topics.join(', ') : source.type === 'file' ? files(source.path) : source.type,
    sink:
      sink.type === 'kafka'
        ? sink.topic
        : sink.type === 'file'
          ? files(sink.path)
          : ('index' in sink && sink.index) || sink.type,
  }
}
