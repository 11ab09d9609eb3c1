import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { configFrom, type LoadedConfig } from '../../config/load.js'
import type { Config } from '../../config/schema.js'
import { displayPath } from '../../documents/text-file.js'
import { noteConfig, notedConfig, notePath } from '../../governance/config-note.js'
import { markTriageOnly } from '../../recovery/triage-only.js'
import { UsageError } from '../../support/errors.js'
import type { CommonFlags } from '../command.js'
import { configOf, DEFAULT_CONFIG, hasConfig } from '../context.js'
import { shellWord } from '../terminal.js'

const STAND_INS = { source: { type: 'stdin', format: 'lines' }, sink: { type: 'stdout' } }

function refusal(dataDir: string, noted: string): string {
  const file = displayPath(resolve(dataDir, noted))
  if (noted !== '' && existsSync(file))
    return `the records here were written under a config, whose rules apply to them; add --config ${shellWord(file)}`
  const author = noted === '' ? 'by a program with redaction rules of its own' : `under ${file}, which is gone`
  return `the records here were written ${author}; name a config that has the same rules with --config, or delete ${displayPath(notePath(dataDir))} to use the defaults`
}

/** A run from flags alone leaves its dead letters in the default `data_dir`, and triage needs nothing else. */
function withoutFile(): LoadedConfig {
  const loaded = configFrom(STAND_INS)
  const dataDir = loaded.config.data_dir
  if (!existsSync(dataDir))
    throw new UsageError(
      `there is no ${DEFAULT_CONFIG} here, and no run has left records here; name a config with --config`,
    )
  const noted = notedConfig(dataDir)
  if (noted !== undefined) throw new UsageError(refusal(dataDir, noted))
  markTriageOnly(loaded.config)
  return loaded
}

/** An import from a topic can fill `data_dir` where no run has been. A run's own note is left as it is. */
export function noteLocalStore({ recovery, data_dir }: Config, flags: CommonFlags): void {
  if (recovery.url === undefined && notedConfig(data_dir) === undefined)
    noteConfig(data_dir, flags.config ?? DEFAULT_CONFIG)
}

/** A reviewer's config need name only the store. */
export function recoveryConfig(flags: CommonFlags): LoadedConfig {
  if (!hasConfig(flags)) return withoutFile()
  let hasEnds = true
  const loaded = configOf(flags, (raw) => {
    hasEnds = raw.source !== undefined || raw.sink !== undefined
    if (!hasEnds) Object.assign(raw, STAND_INS)
  })
  if (!hasEnds) markTriageOnly(loaded.config)
  noteLocalStore(loaded.config, flags)
  return loaded
}
