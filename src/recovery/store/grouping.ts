import { createHash } from 'node:crypto'
import type { DeadLetter } from '../../record/dead-letter.js'
import { memoize } from '../../support/memoize.js'
import { causeOf } from '../cause.js'
import type { Db, Engine } from './engine.js'
import { columnText, nullableText } from './tables.js'

/** Why a record failed. */
export type Diagnosis = Pick<
  DeadLetter,
  'failureClass' | 'boundary' | 'code' | 'message' | 'stage' | 'tag' | 'failedPipeline' | 'step' | 'pipeline'
>

/** The diagnosis alone, out of whatever holds it, with another message. */
export function diagnosisWith(from: Diagnosis, message: string): Diagnosis {
  const { failureClass, boundary, code, stage, tag, failedPipeline, step, pipeline } = from
  return { failureClass, boundary, code, stage, tag, failedPipeline, step, pipeline, message }
}

/** Messages can vary in ways that `causeOf` cannot see. Past this many groups for one step, the rest share one. */
const GROUPS_PER_SITE = 50

const digest = memoize((text: string) => createHash('sha256').update(text).digest('hex').slice(0, 12), 1024, 1024)

function pipelineOf({ failedPipeline, pipeline }: Diagnosis): string | undefined {
  return failedPipeline ?? pipeline?.name
}

export interface Fingerprint {
  diagnosis: Diagnosis
  site: string
  cause: string
}

interface Site {
  names: (string | undefined)[]
  id: string
  causeIdOf(cause: string): string
}

const RECENT_SITES = 16
const recentSites: Site[] = []

/** A tag names a processor better than its place does, because it survives an edit of the pipeline. */
function siteOf(diagnosis: Diagnosis): Site {
  const { failureClass, code, stage, tag, step } = diagnosis
  const names = [code, tag ?? step, stage, failureClass, pipelineOf(diagnosis)]
  const known = recentSites.find((site) => site.names.every((name, i) => name === names[i]))
  if (known !== undefined) return known
  const id = digest(`${failureClass}\n${code}\n${stage}\n${pipelineOf(diagnosis)}\n${tag ?? step}`)
  const site = { names, id, causeIdOf: memoize((cause: string) => digest(id + cause), GROUPS_PER_SITE, 1024) }
  if (recentSites.unshift(site) > RECENT_SITES) recentSites.pop()
  return site
}

/** The message must be readable. */
export function fingerprintOf(diagnosis: Diagnosis): Fingerprint {
  const site = siteOf(diagnosis)
  return { diagnosis, site: site.id, cause: site.causeIdOf(causeOf(diagnosis.message)) }
}

/** The group of each fingerprint. Groups that are new are created. */
export async function groupsOf(db: Db, engine: Engine, fingerprints: readonly Fingerprint[]): Promise<string[]> {
  const bySite = new Map<string, Set<string>>()
  for (const { site } of fingerprints) if (!bySite.has(site)) bySite.set(site, new Set())
  const known = await db
    .selectFrom('lazaret_groups')
    .select(['id', 'site'])
    .where(engine.oneOf('site', [...bySite.keys()]))
    .execute()
  for (const { id, site } of known) bySite.get(site)!.add(id)
  const added = new Map<string, Fingerprint>()
  const ids = fingerprints.map((fingerprint) => {
    const { site, cause } = fingerprint
    const siblings = bySite.get(site)!
    const id = siblings.has(cause) || siblings.size < GROUPS_PER_SITE ? cause : site
    if (!siblings.has(id)) added.set(id, fingerprint)
    siblings.add(id)
    return id
  })
  // In one order, so that two writers cannot each wait for the other.
  for (const id of [...added.keys()].sort()) await createGroup(db, id, added.get(id)!)
  return ids
}

async function createGroup(db: Db, id: string, { site, diagnosis }: Fingerprint): Promise<void> {
  await db
    .insertInto('lazaret_groups')
    .values({
      id,
      site,
      failure_class: diagnosis.failureClass,
      code: columnText(diagnosis.code),
      stage: nullableText(diagnosis.stage),
      tag: nullableText(diagnosis.tag),
      pipeline: nullableText(pipelineOf(diagnosis)),
      step: nullableText(diagnosis.step),
    })
    .onConflict((conflict) => conflict.doNothing())
    .execute()
}
