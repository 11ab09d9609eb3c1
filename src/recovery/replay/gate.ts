import { existsSync } from 'node:fs'
import { type FixtureReport, howToAddFixture, runFixtures } from '../../fixtures/run.js'
import type { Work } from '../../pipeline/work.js'
import { FAILURE_CLASSES } from '../../record/failure.js'
import { LazaretError } from '../../support/errors.js'
import { type Filter, inStates, UNRESOLVED } from '../filter.js'
import type { Recovery } from '../recovery.js'
import { countRecords } from '../store/summaries.js'

/** The fixtures do not allow this replay. Nothing was changed. */
export class GateError extends LazaretError {}

export interface Gate {
  /** `not_needed`: the fixtures are failing or missing, and no record matches but `TRANSIENT` ones. */
  state: 'passed' | 'not_needed' | 'failing' | 'missing'
  open: boolean
  /** One sentence, with the way forward if the gate is shut. */
  message: string
  fixtures: FixtureReport
}

/** Whether the fixtures allow a replay of the records that match. */
export async function gateOf(
  { config, log, store }: Recovery,
  filter: Filter = {},
  { processing, signal }: { processing?: Work; signal?: AbortSignal } = {},
): Promise<Gate> {
  const isWritten = config.fixtures !== undefined && existsSync(config.fixtures)
  const fixtures = await runFixtures(isWritten ? config : { ...config, fixtures: undefined }, log, processing, signal)
  const { file, total, failures } = fixtures
  if (total > 0 && failures.length === 0)
    return { state: 'passed', open: true, message: `${total} of ${total} fixtures passed`, fixtures }
  const classes = (filter.classes ?? FAILURE_CLASSES).filter((name) => name !== 'TRANSIENT')
  if ((await countRecords(store, { ...inStates(filter, UNRESOLVED), classes })) === 0)
    return { state: 'not_needed', open: true, message: 'TRANSIENT records need no fixtures', fixtures }
  if (total === 0) {
    const message = `there are no fixtures to prove the fix; ${howToAddFixture(config)}`
    return { state: 'missing', open: false, message, fixtures }
  }
  const message = `${failures.length} of ${total} fixtures fail, the first at ${file}:${failures[0]!.line}; see why with: lazaret test`
  return { state: 'failing', open: false, message, fixtures }
}
