import { dirname, resolve } from 'node:path'
import { displayPath } from '../../documents/text-file.js'
import { appendFixture, fixtureFrom } from '../../fixtures/add.js'
import { differencesOf } from '../../fixtures/compare.js'
import { readFixtures } from '../../fixtures/file.js'
import { outcomesFor } from '../../fixtures/run.js'
import { findRecord } from '../../recovery/review.js'
import { currentLetter } from '../../recovery/store/records.js'
import { requireTopology } from '../../recovery/triage-only.js'
import { nextCommand } from '../command.js'
import type { FixtureFlags } from '../commands/recovery.js'
import { DEFAULT_CONFIG } from '../context.js'
import { printable, printLine } from '../terminal.js'
import { printJson, withRecovery } from './triage.js'

const DEFAULT_FILE = 'fixtures.yaml'

export function fixture(id: string, flags: FixtureFlags): Promise<void> {
  return withRecovery(flags, async (recovery) => {
    const { config, log, protection } = recovery
    requireTopology(config)
    const record = await findRecord(recovery, id)
    const letter = currentLetter(record, protection)
    const made = await fixtureFrom(letter, config, log, protection.redactor)
    if (record.revision > 0) made.name += `, revision ${record.revision}`
    if (flags.quarantined)
      Object.assign(made, { expect: undefined, quarantined: letter.failureClass, code: letter.code })
    const path = config.fixtures ?? resolve(dirname(flags.config ?? DEFAULT_CONFIG), DEFAULT_FILE)
    const { index, isNew } = appendFixture(path, { ...made, name: flags.name ?? made.name })
    const { fixtures, document } = readFixtures(path)
    const [outcome] = await outcomesFor([fixtures[index]!], config, log)
    const passes = differencesOf(fixtures[index]!, outcome!).length === 0
    const [file, line] = [displayPath(path), document.lineOf([index])]
    if (config.fixtures === undefined) log.warn({}, `add "fixtures: ${DEFAULT_FILE}" to the config, so that it is used`)
    if (flags.json) return printJson({ file, line, added: isNew, passes })
    const place = printable(
      `${isNew ? 'Added a redacted fixture at' : 'It has a fixture already, at'} ${file}:${line}.`,
    )
    const hint = flags.quarantined ? '' : ' List the fields that matter under its expect.'
    const state = passes ? `It passes.${hint}` : `It fails until the cause is fixed; see ${nextCommand(flags, 'test')}`
    return printLine(`${place} ${state}`)
  })
}
