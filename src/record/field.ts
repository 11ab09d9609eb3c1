import { type Code, generate, joinCode, js } from '../support/codegen.js'
import { ConfigError } from '../support/errors.js'
import { MAX_DEPTH } from './depth.js'
import { type Failure, failed, quoted } from './failure.js'
import type { IngestRecord } from './record.js'
import { type Fields, getKey, isFields, putKey, removeKey, typeName, type Value } from './value.js'

/** A dotted path into a record, as the engines read it: `a.b`, `list.0`, `_index`, `_ingest.timestamp`. */
export interface Field {
  readonly path: string
  /** `undefined` where the path leads nowhere. */
  get(record: IngestRecord): Value | undefined
  /** Makes missing parents. Fails where a parent is not a map or a list. */
  set(record: IngestRecord, value: Value): Failure | undefined
  /** Whether there was anything to remove. */
  remove(record: IngestRecord): boolean
}

type RecordProperty = 'index' | 'id' | 'routing'

const RECORD_PROPERTIES = new Map<string, RecordProperty>([
  ['_index', 'index'],
  ['_id', 'id'],
  ['_routing', 'routing'],
])
const RARE_METADATA = new Set(['_version', '_version_type', '_if_seq_no', '_if_primary_term', '_dynamic_templates'])

export function isMetadataField(name: string): boolean {
  return RECORD_PROPERTIES.has(name) || RARE_METADATA.has(name)
}

function listIndex(list: Value[], key: string): number | undefined {
  return /^\+?\d+$/.test(key) && Number(key) < list.length ? Number(key) : undefined
}

/** One step along a path: a map's key or a list's index. */
export function childOf(parent: Value | undefined, key: string): Value | undefined {
  if (isFields(parent)) return getKey(parent, key)
  return Array.isArray(parent) ? parent[listIndex(parent, key) ?? -1] : undefined
}

function setPath(root: Fields, keys: readonly string[], path: string, value: Value): Failure | undefined {
  let parent: Value = root
  for (let depth = 0; depth < keys.length; depth++) {
    const key = keys[depth]!
    const isLeaf = depth === keys.length - 1
    if (isFields(parent)) {
      let child: Value | undefined = isLeaf ? undefined : getKey(parent, key)
      if (child === undefined) {
        child = isLeaf ? value : {}
        putKey(parent, key, child)
      }
      parent = child
    } else if (Array.isArray(parent)) {
      const index = listIndex(parent, key)
      if (index === undefined)
        return failed('InvalidPath', `${quoted(key)} is not an index of the list in path ${quoted(path)}`)
      if (isLeaf) parent[index] = value
      parent = parent[index]!
    } else {
      return failed('InvalidPath', `cannot set ${quoted(key)} in a ${typeName(parent)} as part of path ${quoted(path)}`)
    }
  }
  return undefined
}

function removeChild(parent: Value | undefined, key: string): boolean {
  if (isFields(parent)) return removeKey(parent, key) !== undefined
  if (!Array.isArray(parent)) return false
  const index = listIndex(parent, key)
  if (index !== undefined) parent.splice(index, 1)
  return index !== undefined
}

/** Walks its path on each call. It holds all the rules, and the generated accessors fall back on it. */
class WalkedField implements Field {
  constructor(
    readonly path: string,
    readonly root: (record: IngestRecord) => Fields,
    readonly keys: readonly string[],
  ) {}

  private parent(record: IngestRecord): Value | undefined {
    let value: Value | undefined = this.root(record)
    for (let depth = 0; depth < this.keys.length - 1; depth++) value = childOf(value, this.keys[depth]!)
    return value
  }

  get(record: IngestRecord): Value | undefined {
    return childOf(this.parent(record), this.keys.at(-1)!)
  }

  set(record: IngestRecord, value: Value): Failure | undefined {
    return setPath(this.root(record), this.keys, this.path, value)
  }

  remove(record: IngestRecord): boolean {
    return removeChild(this.parent(record), this.keys.at(-1)!)
  }
}

function propertyField(path: string, property: RecordProperty): Field {
  return {
    path,
    get: (record) => record[property],
    set(record, value): undefined {
      record[property] = value
    },
    remove(record): boolean {
      const present = record[property] !== undefined
      record[property] = undefined
      return present
    },
  }
}

const documentRoot = (record: IngestRecord): Fields => record.doc
const ingestRoot = (record: IngestRecord): Fields => record.ingestFields()
const metadataRoot = (record: IngestRecord): Fields => record.metadataFields()

/** A field whose path is known only per record. `undefined` where the text is no path. */
export function dynamicField(path: string): Field | undefined {
  const root = path.startsWith('_ingest.') ? ingestRoot : documentRoot
  const keys = path.replace(/^_(?:ingest|source)\./, '').split('.')
  while (keys.at(-1) === '') keys.pop()
  if (keys.length === 0 || keys.length > MAX_DEPTH) return undefined
  if (root === ingestRoot) return new WalkedField(path, root, keys)
  const property = keys.length === 1 ? RECORD_PROPERTIES.get(keys[0]!) : undefined
  if (property !== undefined) return propertyField(path, property)
  return new WalkedField(path, RARE_METADATA.has(keys[0]!) ? metadataRoot : root, keys)
}

/** Accessors for the common case, in which every parent is a map. */
function specialise(walked: WalkedField): Field {
  const root = walked.root === documentRoot ? js`r.doc` : js`${walked.root}(r)`
  const parents = walked.keys.slice(0, -1)
  const leaf = walked.keys.at(-1)!
  const descend = (whenAbsent: (key: string) => Code, otherwise: Code): Code =>
    joinCode(
      parents.map(
        (key) =>
          js`c = o[${key}]; if (c === undefined) ${whenAbsent(key)}; else if (!${isFields}(c)) return ${otherwise}; o = c;`,
      ),
    )
  return generate<Field>(js`{
    path: ${walked.path},
    get(r) { let c, o = ${root}; ${descend(() => js`return undefined`, js`${walked}.get(r)`)} return o[${leaf}] },
    set(r, v) { let c, o = ${root}; ${descend((key) => js`c = o[${key}] = {}`, js`${walked}.set(r, v)`)} o[${leaf}] = v },
    remove(r) {
      let c, o = ${root}; ${descend(() => js`return false`, js`${walked}.remove(r)`)}
      if (o[${leaf}] === undefined) return false
      o[${leaf}] = undefined
      return true
    },
  }`)
}

/** A field whose path is known at load, with accessors generated for it. */
export function field(path: string): Field {
  const general = dynamicField(path)
  if (general === undefined) throw new ConfigError(`"${path}" is not a field path; write one such as "user.name"`)
  if (!(general instanceof WalkedField) || general.keys.some((key) => key in Object.prototype)) return general
  if (path !== '_ingest.timestamp') return specialise(general)
  return {
    ...specialise(general),
    get: (record) => (record.ingest === undefined ? record.timestamp : record.ingest.timestamp),
  }
}
