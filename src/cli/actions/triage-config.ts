import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { resolve } from 'node:path'
import { configFrom, type LoadedConfig } from '../../config/load.js'
import { SourceDocument } from '../../documents/document.js'
import { displayPath } from '../../documents/text-file.js'
import { notedConfig } from '../../governance/config-note.js'
import { isFields } from '../../record/value.js'
import { markTriageOnly } from '../../recovery/triage-only.js'
import { UsageError } from '../../support/errors.js'
import type { CommonFlags } from '../command.js'
import { configOf, DEFAULT_CONFIG, hasConfig } from '../context.js'

const STAND_INS = { source: { type: 'stdin', format: 'lines' }, sink: { type: 'stdout' } }
const GOVERNING_KEYS = ['recovery', 'redact', 'encryption']
const LARGEST_CONFIG = 2 ** 18

/** Whether the file is a config that says where the records in `dataDir` belong, or how they are protected. */
function governs(file: string, dataDir: string): boolean {
  try {
    const stats = statSync(file)
    const text = stats.isFile() && stats.size < LARGEST_CONFIG ? readFileSync(file, 'utf8') : ''
    if (!GOVERNING_KEYS.some((key) => text.includes(key))) return false
    const { value } = SourceDocument.read(resolve(file))
    if (!isFields(value) || !GOVERNING_KEYS.some((key) => isFields(value[key]))) return false
    return typeof value.data_dir !== 'string' || value.data_dir.includes('${') || resolve(value.data_dir) === dataDir
  } catch {
    return false
  }
}

function refusal(noted: string): string {
  if (noted !== '' && existsSync(noted))
    return `the records here were written under a config, whose rules apply to them; add --config ${displayPath(noted)}`
  const author = noted === '' ? 'by a program with redaction rules of its own' : `under ${noted}, which is gone`
  return `the records here were written ${author}; name a config that has the same rules with --config`
}

/** A run from flags alone leaves its dead letters in the default `data_dir`, and triage needs nothing else. */
function withoutFile(): LoadedConfig {
  const loaded = configFrom(STAND_INS)
  const dataDir = resolve(loaded.config.data_dir)
  if (!existsSync(dataDir))
    throw new UsageError(
      `there is no ${DEFAULT_CONFIG} here, and no run has left records here; name a config with --config`,
    )
  const noted = notedConfig(dataDir)
  if (noted !== undefined) throw new UsageError(refusal(noted))
  // The defaults would move its records to another store, purge them sooner, or show what it hides.
  const meant = readdirSync('.').find((file) => /\.(ya?ml|json)$/i.test(file) && governs(file, dataDir))
  if (meant !== undefined)
    throw new UsageError(`${meant} says how the records here are kept; name it with --config ${meant}`)
  markTriageOnly(loaded.config)
  return loaded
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
  return loaded
}
