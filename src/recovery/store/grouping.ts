import { createHash } from 'node:crypto'
import type { DeadLetter } from '../../record/dead-letter.js'
import { memoize } from '../../support/memoize.js'
import { causeOf } from '../cause.js'
import type { Db, Engine } from './engine.js'
import { columnText } from './tables.js'

/** Why a record failed. */
export type Diagnosis = Pick<
  DeadLetter,
  'failureClass' | 'boundary' | 'code' | 'message' | 'stage' | 'tag' | 'failedPipeline' | 'step' | 'pipeline'
>

/** Messages can vary in ways that `causeOf` cannot see. Past this many groups for one step, the rest share one. */
const GROUPS_PER_SITE = 50

const digest = memoize((text: string) => createHash('sha256').update(text).digest('hex').slice(0, 12), 1024, 1024)

function pipelineOf({ failedPipeline, pipeline }: Diagnosis): string | undefined {
  return failedPipeline ?? pipeline?.name
}

/** A tag names a processor better than its place does, because it survives an edit of the pipeline. */
function siteOf(diagnosis: Diagnosis): string {
  const { failureClass, code, stage, tag, step } = diagnosis
  return digest(`${failureClass}\n${code}\n${stage}\n${pipelineOf(diagnosis)}\n${tag ?? step}`)
}

/** The group of each diagnosis, whose message must be readable. Groups that are new are created. */
export async function groupsOf(db: Db, engine: Engine, diagnoses: readonly Diagnosis[]): Promise<string[]> {
  if (diagnoses.length === 0) return []
  const sites = diagnoses.map(siteOf)
  const bySite = new Map(sites.map((site) => [site, new Set<string>()]))
  const known = await db
    .selectFrom('lazaret_groups')
    .select(['id', 'site'])
    .where(engine.oneOf('site', [...bySite.keys()]))
    .execute()
  for (const { id, site } of known) bySite.get(site)!.add(id)
  const added = new Map<string, number>()
  const ids = diagnoses.map(({ message }, i) => {
    const site = sites[i]!
    const siblings = bySite.get(site)!
    const own = digest(site + causeOf(message))
    const id = siblings.has(own) || siblings.size < GROUPS_PER_SITE ? own : site
    if (!siblings.has(id)) added.set(id, i)
    siblings.add(id)
    return id
  })
  // In one order, so that two writers cannot each wait for the other.
  for (const id of [...added.keys()].sort())
    await createGroup(db, id, sites[added.get(id)!]!, diagnoses[added.get(id)!]!)
  return ids
}

async function createGroup(db: Db, id: string, site: string, diagnosis: Diagnosis): Promise<void> {
  const text = (given: string | undefined): string | null => (given === undefined ? null : columnText(given))
  await db
    .insertInto('lazaret_groups')
    .values({
      id,
      site,
      failure_class: diagnosis.failureClass,
      code: columnText(diagnosis.code),
      stage: text(diagnosis.stage),
      tag: text(diagnosis.tag),
      pipeline: text(pipelineOf(diagnosis)),
      step: text(diagnosis.step),
    })
    .onConflict((conflict) => conflict.doNothing())
    .execute()
}
