import type { Checkpoint, Checkpoints } from './checkpoints.js'
import { type Content, openContent } from './content.js'
import { type FoundFile, unrotated } from './discover.js'
import type { Opening } from './file-reader.js'
import { Fingerprint, leadOf } from './fingerprint.js'
import { START } from './frame.js'

interface Surroundings {
  readonly checkpoints: Checkpoints
  readonly fromStart: boolean
  /** Whether a checkpoint's content is still in its own file, or still being read. */
  isTaken(checkpoint: Checkpoint): Promise<boolean>
  /** Whether to hold off on a file that starts like this one, because it may be a copy that is still being made. */
  waitsFor(checkpoint: Checkpoint): boolean
}

/** A last line that was read before its writer had finished it is read again whole, so that no fragment is left. */
async function resumePoint(
  { position, cutShortAt }: Checkpoint,
  content: Content,
): Promise<Pick<Opening, 'start' | 'cutShortAt'>> {
  if (cutShortAt === undefined) return { start: position }
  const next = (await content.read(position.offset, 1)).toString('latin1')
  if (next === '') return { start: position, cutShortAt }
  return { start: '\r\n'.includes(next) ? { offset: position.offset, line: position.line - 1 } : cutShortAt }
}

/** The checkpoints that this content may belong to: its file's own, then those of files that it may be a copy of. */
async function candidates(
  { path, identity, copyOf }: FoundFile,
  content: Content,
  { checkpoints, waitsFor }: Surroundings,
): Promise<Checkpoint[] | undefined> {
  const own = checkpoints.of(identity)
  const keys = [await leadOf(content), unrotated(path) === path ? undefined : unrotated(path)]
  const alike = keys
    .flatMap((key) => (key === undefined ? [] : checkpoints.alike(key)))
    .filter((other) => other.identity !== identity)
  if (own === undefined && alike.some(waitsFor)) return undefined
  const original = copyOf === undefined ? undefined : checkpoints.withToken(copyOf)
  return [own, original, ...alike].filter((checkpoint) => checkpoint !== undefined)
}

/** Opens a file where earlier reading left off, or at its start if it is new. `undefined` means not now. */
export async function openFile(file: FoundFile, surroundings: Surroundings): Promise<Opening | undefined> {
  const opened = await openContent(file.path)
  if (opened === undefined) return undefined
  const { content, facts } = opened
  const path = file.rotatedFrom ?? file.path
  let opening: Opening | undefined
  try {
    const known = await candidates({ ...file, ...facts }, content, surroundings)
    if (known === undefined) return undefined
    opening = { path, facts, content, token: surroundings.checkpoints.nextToken(facts.identity), start: START }
    for (const checkpoint of known) {
      if (checkpoint.identity !== facts.identity && (await surroundings.isTaken(checkpoint))) continue
      const fingerprint = await Fingerprint.verified(checkpoint.fingerprint, content)
      if (fingerprint === undefined) continue
      const point = surroundings.fromStart ? {} : await resumePoint(checkpoint, content)
      opening = { ...opening, token: checkpoint.token, checkpoint, fingerprint, ...point }
      break
    }
    return opening
  } catch (error) {
    opening = undefined
    throw error
  } finally {
    if (opening === undefined) await content.close()
  }
}
