import { Boxed, type Fields, isFields, keysOf, TypedNumber, textOf, type Value } from '../../record/value.js'

/** What each engine hashes. Fingerprints often become ids, so these must equal the engines' byte for byte. */

function packed(size: number, write: (bytes: Buffer) => void): Buffer {
  const bytes = Buffer.alloc(size)
  write(bytes)
  return bytes
}

function scalarBytes(value: Exclude<Value, Value[] | Fields>): Buffer {
  if (value === null) return Buffer.alloc(0)
  if (typeof value === 'boolean') return Buffer.of(value ? 1 : 2)
  if (typeof value === 'string' || (value instanceof Boxed && !(value instanceof TypedNumber)))
    return Buffer.from(String(value))
  if (typeof value === 'bigint') return packed(8, (bytes) => bytes.writeBigInt64LE(BigInt.asIntN(64, value)))
  const number = Number(value)
  const kind = value instanceof TypedNumber ? value.kind : Number.isSafeInteger(number) ? 'whole' : 'double'
  if (kind === 'float') return packed(4, (bytes) => bytes.writeFloatLE(number))
  if (kind === 'double') return packed(8, (bytes) => bytes.writeDoubleLE(number))
  return kind === 'whole' && (number | 0) === number
    ? packed(4, (bytes) => bytes.writeInt32LE(number))
    : scalarBytes(BigInt(number))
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

/** The order in which a Java `HashMap` holds keys. */
function hashOrder(keys: readonly string[]): string[] {
  let buckets = 16
  while (keys.length > buckets * 0.75) buckets *= 2
  const bucketOf = (key: string): number => {
    let hash = 0
    for (let i = 0; i < key.length; i++) hash = (Math.imul(hash, 31) + key.charCodeAt(i)) | 0
    return (hash ^ (hash >>> 16)) & (buckets - 1)
  }
  return keys
    .map((key) => ({ key, bucket: bucketOf(key) }))
    .sort((a, b) => a.bucket - b.bucket)
    .map(({ key }) => key)
}

function javaText(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(javaText).join(', ')}]`
  if (!isFields(value)) return textOf(value)
  const entries = hashOrder(keysOf(value)).map((key) => `${key}=${javaText(value[key]!)}`)
  return `{${entries.join(', ')}}`
}

function leaves(path: string, value: Value): [path: string, text: string][] {
  if (!isFields(value)) return [[path, javaText(value)]]
  return keysOf(value).flatMap((key) => leaves(`${path}.${key}`, value[key]!))
}

/** `|path|length:text` for each leaf, in order of path. */
export function openSearchInput(path: string, value: Value): string {
  return leaves(path, value)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, text]) => `|${name}|${text.length}:${text}`)
    .join('')
}
