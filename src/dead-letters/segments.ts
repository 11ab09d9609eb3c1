import { randomBytes } from 'node:crypto'
import { join } from 'node:path'

/*
 * Each writer appends to segments of its own. A reader reclaims one by renaming it, reading it to its end and then
 * removing it. A writer checks after each append that its segment still has its name, and otherwise writes the same
 * letters to a new one. So no lock is needed, and a crashed writer's segment is like any other.
 */
export const SEGMENT = '.jsonl'
export const TAKEN = '.taken'

export function segmentFolder(dataDir: string): string {
  return join(dataDir, 'dead-letters')
}

/** Names sort by time, and none is used twice. */
export function newSegmentPath(dataDir: string): string {
  const time = new Date().toISOString().replace(/[-:.]/g, '')
  return join(segmentFolder(dataDir), `${time}-${randomBytes(6).toString('hex')}${SEGMENT}`)
}
