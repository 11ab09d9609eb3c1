import { isFields, isNumber, keysOf, numberKind, textOf, type Value } from '../../record/value.js'

/** What each engine hashes. Fingerprints often become ids, so these must equal the engines' byte for byte. */

function scalarBytes(value: Value): Buffer {
  if (value === null) return Buffer.alloc(0)
  if (typeof value === 'boolean') return Buffer.of(value ? 1 : 2)
  if (!isNumber(value)) return Buffer.from(textOf(value))
  const kind = numberKind(value)
  const bytes = Buffer.alloc(kind === 'int' || kind === 'float' ? 4 : 8)
  if (kind === 'int') bytes.writeInt32LE(Number(value))
  else if (kind === 'float') bytes.writeFloatLE(Number(value))
  else if (kind === 'double') bytes.writeDoubleLE(Number(value))
  else bytes.writeBigInt64LE(BigInt.asIntN(64, typeof value === 'bigint' ? value : BigInt(Number(value))))
  return bytes
}

const DELIMITER = Buffer.of(0)

/** Each value, and each key of a map in order, after a zero byte. */
export function elasticsearchInput(value: Value): Buffer[] {
  if (Array.isArray(value)) return value.flatMap(elasticsearchInput)
  if (!isFields(value)) return [DELIMITER, scalarBytes(value)]
  return keysOf(value)
    .sort()
    .flatMap((key) => elasticsearchInput([key, value[key]!]))
}

function leaves(path: string, value: Value): [path: string, text: string][] {
  if (!isFields(value)) return [[path, textOf(value)]]
  return keysOf(value).flatMap((key) => leaves(`${path}.${key}`, value[key]!))
}

/** `|path|length:text` for each leaf, in order of path. */
export function openSearchInput(path: string, value: Value): string {
  return leaves(path, value)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, text]) => `|${name}|${text.length}:${text}`)
    .join('')
}
