import type { Fields, Value } from '../../../record/value.js'
import type { Whole } from '../runtime/casts.js'
import type { Call, JavaArray } from '../runtime/objects.js'

/** How arguments reach a method. None but a `def` is ever null. */
interface Unboxed {
  boolean: boolean
  byte: number
  short: number
  char: number
  int: number
  long: Whole
  float: number
  double: number
  String: string
  def: Value
  List: Value[]
  Map: Fields
  Collection: readonly Value[]
  Array: JavaArray
  Function: Call
}

/** An argument of any other class is checked against that class, and the method names its TypeScript type itself. */
type Argument<Name> = Name extends keyof Unboxed ? Unboxed[Name] : never
type Arguments<List> = List extends ''
  ? []
  : List extends `${infer First},${infer Rest}`
    ? [Argument<First>, ...Arguments<Rest>]
    : [Argument<List>]
type ArgumentsOf<Signature> = Signature extends `${string}(${infer List})${string}` ? Arguments<List> : never
type ResultOf<Signature> = Signature extends `${string}):${infer Name}`
  ? Name extends 'boolean' | 'byte' | 'short' | 'char' | 'int' | 'long' | 'float' | 'double'
    ? Unboxed[Name]
    : Value | undefined
  : unknown

/** Methods by signature, such as `indexOf(String,int):int`. One with no result type gives null. */
export type MethodTable = Readonly<Record<string, (...args: never[]) => unknown>>

/** The allowlist is made of these. A script can call nothing else. */
export interface JavaClass {
  readonly name: string
  readonly parents?: readonly string[]
  /** Whether a value, which is not null, is an instance. A class with only static members has none. */
  readonly test?: (value: Value) => boolean
  readonly methods?: MethodTable
  /** `new` is the constructor. */
  readonly statics?: MethodTable
  /** Written as methods with no arguments, and read once at load. */
  readonly constants?: MethodTable
}

export function methods<Self>(): <Signatures extends string>(
  table: { [S in Signatures]: (self: Self, ...args: ArgumentsOf<S>) => ResultOf<S> },
) => MethodTable {
  return (table) => table as MethodTable
}

export function statics<Signatures extends string>(
  table: { [S in Signatures]: (...args: ArgumentsOf<S>) => ResultOf<S> },
): MethodTable {
  return table as MethodTable
}

/** One method for each name, where only the name tells them apart. */
export function family<Name extends string>(names: readonly Name[], make: (name: Name) => MethodTable): MethodTable {
  return Object.assign({}, ...names.map(make))
}

export function instanceOf(type: abstract new (...args: never[]) => object): (value: Value) => boolean {
  return (value) => value instanceof type
}

/** Further names that a script may give to a class. */
export function aliases(of: Pick<JavaClass, 'name' | 'test'>, names: string, members?: MethodTable): JavaClass[] {
  return names.split(' ').map((name) => ({ name, parents: [of.name], test: of.test, statics: members }))
}
