/** What each engine hashes. Fingerprints often become ids, so these must equal the engines' byte for byte. */

import type { ByteWriter } from '../../record/byte-writer.js'
import { type Failure, failed } from '../../record/failure.js'
import { hashOrderedKeys } from '../../record/hash-order.js'
import { isFields, isNumber, keysOf, numberKind, type Value } from '../../record/value.js'
import { textOf } from '../../record/value-text.js'

function writeScalar(out: ByteWriter, value: Value): void {
  out.byte(0)
  if (typeof value === 'boolean') out.byte(value ? 1 : 2)
  else if (isNumber(value)) {
    const kind = numberKind(value)
    out.reserve(8)
    const { bytes, length: at } = out
    if (kind === 'int') out.length = bytes.writeInt32LE(Number(value), at)
    else if (kind === 'float') out.length = bytes.writeFloatLE(Number(value), at)
    else if (kind === 'double') out.length = bytes.writeDoubleLE(Number(value), at)
    else out.length = bytes.writeBigInt64LE(BigInt.asIntN(64, BigInt(textOf(value))), at)
  } else if (value !== null) out.utf8(textOf(value))
}

/** Each value, and each key of a map in order, after a zero byte. */
export function writeElasticsearchInput(out: ByteWriter, value: Value): void {
  if (Array.isArray(value)) for (const item of value) writeElasticsearchInput(out, item)
  else if (!isFields(value)) writeScalar(out, value)
  else {
    for (const key of keysOf(value).sort()) {
      writeScalar(out, key)
      writeElasticsearchInput(out, value[key]!)
    }
  }
}

export type Entry = readonly [path: string, value: Value]

/** Each leaf repeats its parents' keys, so a small record with one long key can make gigabytes of paths. */
const MAX_PATH_CHARACTERS = 32_000_000

function addLeaves(leaves: Entry[], path: string, value: Value): Entry[] {
  if (!isFields(value)) leaves.push([path, value])
  else for (const key of hashOrderedKeys(value)) addLeaves(leaves, `${path}.${key}`, value[key]!)
  return leaves
}

/** Of two leaves with one path, as from the keys `a.b` and `a`, the engine keeps the one that it meets last. */
function leavesText(leaves: Entry[]): string {
  let text = ''
  leaves.sort(([a], [b]) => (a < b ? -1 : a > b ? 1 : 0))
  for (const [i, [path, value]] of leaves.entries()) {
    if (leaves[i + 1]?.[0] === path) continue
    const shown = textOf(value)
    text += `|${path}|${shown.length}:${shown}`
  }
  return text
}

/** `|path|length:text` for each leaf of each field, in order of path. */
export function openSearchInput(fields: readonly Entry[]): string | Failure {
  const leaves = fields.map(([path, value]) => addLeaves([], path, value))
  let size = 0
  for (const ofField of leaves) for (const [path] of ofField) size += path.length
  if (size <= MAX_PATH_CHARACTERS) return leaves.map(leavesText).join('')
  return failed('TooLarge', `the paths of the values to hash come to over ${MAX_PATH_CHARACTERS} characters`)
}
