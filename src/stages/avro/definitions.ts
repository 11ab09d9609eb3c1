import type { Schema, Type } from 'avsc'
import { lazyPackage } from '../../support/lazy.js'

const avsc = lazyPackage<typeof import('avsc')>('avsc')

/** One object of a schema, as its author wrote it. */
export interface Definition {
  type: string
  name?: string
  namespace?: string
  fields?: { name: string; type: unknown }[]
  symbols?: string[]
  items?: unknown
  values?: unknown
  size?: number
  logicalType?: unknown
  precision?: unknown
  scale?: unknown
}

const TYPE_KEYWORD = /^(null|boolean|int|long|float|double|bytes|string|record|error|enum|array|map|fixed)$/

/** avsc takes only ASCII words for names. Java writers also allow other letters, and anything in a namespace. */
function spelt(name: string): string {
  return name.replace(/[^\w.]|(?<=^|\.)\d/g, (character) => `_${character.charCodeAt(0)}_`)
}

/** The suffix keeps avsc from finding a name such as `valueOf` on a prototype, and calling it a duplicate. */
function speltMember(name: string): string {
  return typeof name === 'string' ? `${spelt(name).replaceAll('.', '_46_')}_` : name
}

/** Defaults, aliases and sort orders do not change the bytes, and avsc refuses many that writers accept. */
function essentialsOf({ type, name, namespace, fields, symbols, items, values, size }: Definition): object {
  return {
    type,
    name: name && spelt(name),
    // Beside a full name it counts for nothing, but avsc would hand it down.
    namespace: typeof namespace === 'string' && !name?.includes('.') ? spelt(namespace) : undefined,
    fields: Array.isArray(fields) ? fields.map(({ name, type }) => ({ name: speltMember(name), type })) : fields,
    symbols: Array.isArray(symbols) ? symbols.map(speltMember) : symbols,
    items,
    values,
    size,
  }
}

/** Has avsc check schemas and resolve their names. Each may use the names of those parsed before it. */
export class Definitions {
  private readonly names: Record<string, Type> = Object.create(null)
  private readonly written = new Map<Type, Definition>()
  private readonly prepared = new WeakSet<object>()

  parse(schema: unknown): Type {
    const typeHook = (given: unknown, options: object): Type | undefined => this.resolve(given, options)
    const options = { registry: this.names, wrapUnions: true, omitRecordMethods: true, typeHook }
    return avsc().Type.forSchema(schema as Schema, options)
  }

  of(type: Type): Definition {
    return this.written.get(type)!
  }

  /** `undefined` leaves it to avsc. */
  private resolve(given: unknown, options: { namespace?: string }): Type | undefined {
    // Like Java, it looks in the enclosing namespace and then in none.
    if (typeof given === 'string') return this.names[`${options.namespace}.${spelt(given)}`] ?? this.names[spelt(given)]
    if (typeof given !== 'object' || given === null || Array.isArray(given) || this.prepared.has(given))
      return undefined
    const definition = given as Definition
    if (!TYPE_KEYWORD.test(definition.type)) return this.resolve(String(definition.type), options)
    const essentials = essentialsOf(definition)
    this.prepared.add(essentials)
    const type = avsc().Type.forSchema(essentials as Schema, options as object)
    this.written.set(type, definition)
    return type
  }
}
