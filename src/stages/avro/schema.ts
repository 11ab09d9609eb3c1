import type { Type, types } from 'avsc'
import { MAX_DEPTH, tooDeep } from '../../record/depth.js'
import { Failure, invalid, quoted } from '../../record/failure.js'
import { double, type Fields, float, isFields, long, putKey, typeName, type Value } from '../../record/value.js'
import { Cursor, malformed } from './cursor.js'
import { Definitions } from './definitions.js'
import { logicalReader } from './logical-types.js'

/** Decodes the record that starts at `start` and fills the rest of the bytes. */
export type Decode = (bytes: Buffer, start: number) => Fields | Failure

type Read = (cursor: Cursor, depth: number) => Value

const PRIMITIVES: Record<string, Read> = {
  null: () => null,
  boolean: (cursor) => choose([false, true], cursor.byte()),
  int: (cursor) => cursor.int(),
  long: (cursor) => long(cursor.long()),
  float: (cursor) => float(cursor.buffer.readFloatLE(cursor.take(4))),
  double: (cursor) => double(cursor.buffer.readDoubleLE(cursor.take(8))),
  bytes: (cursor) => cursor.bytes().toString('base64'),
  string: (cursor) => cursor.string(),
}

function choose<T>(choices: readonly T[], index: number): T {
  if (index >= 0 && index < choices.length) return choices[index]!
  throw malformed('a boolean, an enum or a union has no such choice')
}

function deeper(depth: number): number {
  if (depth < MAX_DEPTH) return depth + 1
  throw tooDeep()
}

function listReader(item: Read): Read {
  return (cursor, depth) => {
    const list: Value[] = []
    for (let count = cursor.blockCount(); count > 0; count = count - 1 || cursor.blockCount())
      list.push(item(cursor, deeper(depth)))
    return list
  }
}

function mapReader(item: Read): Read {
  return (cursor, depth) => {
    const map: Fields = {}
    for (let count = cursor.blockCount(); count > 0; count = count - 1 || cursor.blockCount()) {
      const key = cursor.string()
      if (Object.hasOwn(map, key)) throw invalid('DuplicateKey', `a map has the key ${quoted(key)} twice`)
      putKey(map, key, item(cursor, deeper(depth)))
    }
    return map
  }
}

/** avsc's own readers round longs, replace bad UTF-8, allocate whatever a count claims, and let a key set a prototype. */
class Readers {
  private readonly records = new Map<Type, Read>()

  constructor(private readonly definitions: Definitions) {}

  of(type: Type): Read {
    if (type.typeName === 'union:wrapped') {
      const branches = (type as types.WrappedUnionType).types.map((branch) => this.of(branch))
      return (cursor, depth) => choose(branches, cursor.int())(cursor, depth)
    }
    const definition = this.definitions.of(type)
    const simple = logicalReader(definition) ?? PRIMITIVES[type.typeName]
    if (simple !== undefined) return simple
    switch (type.typeName) {
      case 'enum':
        return (cursor) => choose(definition.symbols!, cursor.int())
      case 'fixed':
        return (cursor) => cursor.bytes(definition.size).toString('base64')
      case 'array':
        return listReader(this.of((type as types.ArrayType).itemsType))
      case 'map':
        return mapReader(this.of((type as types.MapType).valuesType as Type))
      default:
        return this.records.get(type) ?? this.recordReader(type as types.RecordType)
    }
  }

  private recordReader(type: types.RecordType): Read {
    const fields: { name: string; read: Read }[] = []
    const readRecord: Read = (cursor, depth) => {
      const record: Fields = {}
      const inner = deeper(depth)
      cursor.claimValues(fields.length)
      for (const { name, read } of fields) putKey(record, name, read(cursor, inner))
      return record
    }
    // Registered before its fields, which may refer to it.
    this.records.set(type, readRecord)
    for (const [at, { name }] of this.definitions.of(type).fields!.entries())
      fields.push({ name, read: this.of(type.fields[at]!.type) })
    return readRecord
  }
}

/** `references` define the names that the schema uses, each after those that it uses itself. Throws on a bad schema. */
export function compileAvro(schema: unknown, references: readonly unknown[] = []): Decode {
  const definitions = new Definitions()
  for (const reference of references) definitions.parse(reference)
  const read = new Readers(definitions).of(definitions.parse(schema))
  return (bytes, start) => {
    const cursor = new Cursor(bytes, start)
    try {
      const value = read(cursor, 0)
      if (cursor.remaining > 0) return malformed(`[${cursor.remaining}] bytes are left over`)
      return isFields(value) ? value : invalid('NotAnObject', `the record is an Avro ${typeName(value)}, not a record`)
    } catch (thrown) {
      if (thrown instanceof Failure) return thrown
      throw thrown
    }
  }
}
