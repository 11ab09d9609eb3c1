import { readdir } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { groupBy } from '../../support/group-by.js'
import { memoize } from '../../support/memoize.js'
import type { Checkpoint, Checkpoints } from './checkpoints.js'
import { openContent } from './content.js'
import { type FoundFile, look, oldestFirst, unrotated } from './discover.js'
import { Fingerprint, leadOf, type SavedFingerprint } from './fingerprint.js'
import { UnreadableError } from './unreadable.js'

async function pathsIn(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(() => [])).map((name) => join(folder, name))
}

async function lookAll(paths: readonly string[]): Promise<FoundFile[]> {
  return (await Promise.all(paths.map(look))).flat().sort(oldestFirst)
}

/** Whether the file starts with what was read. With `identity`, it must also be that very file. */
export async function holds(path: string, saved: SavedFingerprint, identity?: string): Promise<boolean> {
  let opened: Awaited<ReturnType<typeof openContent>>
  try {
    opened = await openContent(path)
    if (opened === undefined || (identity !== undefined && opened.facts.identity !== identity)) return false
    if (saved.lead !== undefined && saved.lead !== (await leadOf(opened.content))) return false
    return (await Fingerprint.verified(saved, opened.content)) !== undefined
  } catch (error) {
    if (error instanceof UnreadableError) return false
    throw error
  } finally {
    await opened?.content.close()
  }
}

async function copyAmong(rotations: readonly FoundFile[], saved: SavedFingerprint): Promise<FoundFile | undefined> {
  if (saved.length === 0) return undefined
  // Short content is too easily alike by chance to be looked for in old rotations.
  const candidates = saved.lead === undefined ? rotations.slice(-1) : rotations.toReversed()
  for (const file of candidates) if (await holds(file.path, saved)) return file
  return undefined
}

/**
 * The copy that rotation made of `path` before truncating it, which has the lines that were not read in time, and then
 * any later rotations.
 */
export async function rotatedCopies(path: string, saved: SavedFingerprint): Promise<FoundFile[]> {
  const paths = (await pathsIn(dirname(path))).filter((other) => other !== path && unrotated(other) === path)
  const rotations = await lookAll(paths)
  const copy = await copyAmong(rotations, saved)
  return copy === undefined ? [] : rotations.slice(rotations.indexOf(copy))
}

/** The files to read at the start of a run: those found, after any that were rotated away while no run was reading. */
export async function withRotated(
  found: readonly FoundFile[],
  patterns: readonly string[],
  checkpoints: Checkpoints,
): Promise<FoundFile[]> {
  const names = new Set([...patterns, ...found.map(({ path }) => path)])
  const present = new Map(found.map((file) => [file.identity, file]))
  const rotationsIn = memoize(async (folder: string) => groupBy(await pathsIn(folder), unrotated))
  const filesIn = memoize(async (folder: string) =>
    groupBy(await lookAll(await pathsIn(folder)), (file) => file.identity),
  )
  const isNewest = (checkpoint: Checkpoint): boolean => checkpoints.of(checkpoint.identity) === checkpoint
  const rotated = new Map<string, FoundFile>()

  for (const [name, known] of groupBy(checkpoints.all(), ({ path }) => path)) {
    if (!names.has(name)) continue
    const rotations = await lookAll(
      ((await rotationsIn(dirname(name))).get(name) ?? []).filter((path) => path !== name),
    )
    const lastSeenAt = known.reduce((latest, { seenAt }) => Math.max(latest, seenAt), 0)
    const located: FoundFile[] = []
    for (const checkpoint of known) {
      const { identity, fingerprint, finishedAt, seenAt, token } = checkpoint
      const own = isNewest(checkpoint)
        ? (present.get(identity) ?? (await filesIn(dirname(name))).get(identity)?.[0])
        : undefined
      if (own !== undefined && !present.has(identity)) located.push(own)
      else if (rotations.length > 0 && (finishedAt === undefined || seenAt === lastSeenAt)) {
        if (own !== undefined && (own.stamp === finishedAt || (await holds(own.path, fingerprint)))) continue
        const copy = await copyAmong(rotations, fingerprint)
        if (copy !== undefined) located.push({ ...copy, copyOf: token })
      }
    }
    // A rotation that is newer than all that were read has held this name in between.
    const readUntil = located.reduce((latest, { modifiedAt }) => Math.max(latest, modifiedAt), 0)
    const between = located.length === 0 ? [] : rotations.filter(({ modifiedAt }) => modifiedAt > readUntil)
    for (const file of [...located, ...between].sort(oldestFirst))
      rotated.set(file.identity, present.has(file.identity) ? file : { ...file, rotatedFrom: name })
  }
  const missed = [...rotated.values()].filter(({ identity }) => !present.has(identity))
  return [...missed, ...found.map((file) => rotated.get(file.identity) ?? file)]
}
