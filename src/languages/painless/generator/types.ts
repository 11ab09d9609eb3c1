import type { Value } from '../../../record/value.js'
import { type Code, js } from '../../../support/codegen.js'
import { classNamed } from '../library/registry.js'
import { CASTS, cannotCast, WIDENINGS } from '../runtime/casts.js'
import { Char, JavaArray } from '../runtime/objects.js'
import type { Expression, Type } from '../syntax/tree.js'
import type { Scope, Typed } from './scope.js'

const BOXES = new Map([
  ['boolean', 'Boolean'],
  ['byte', 'Byte'],
  ['short', 'Short'],
  ['char', 'Character'],
  ['int', 'Integer'],
  ['long', 'Long'],
  ['float', 'Float'],
  ['double', 'Double'],
])
const PRIMITIVES = new Map([...BOXES].map(([primitive, box]) => [box, primitive]))
const WIDTHS = ['byte', 'short', 'char', 'int', 'long', 'float', 'double']

export function isPrimitive(type: Type): boolean {
  return BOXES.has(type)
}

export function boxed(type: Type): Type {
  return BOXES.get(type) ?? type
}

export function isNumeric(type: Type): boolean {
  return WIDTHS.includes(type)
}

/** Whether the engines learn its class only as the script runs. */
export function isDynamic({ type, isInferred }: Typed): boolean {
  return type === 'def' || isInferred === true
}

/** The type of arithmetic on these, or `def` where only the values can tell. */
export function promoted(...types: Type[]): Type {
  if (!types.every(isNumeric)) return 'def'
  return WIDTHS[Math.max(...['int', ...types].map((type) => WIDTHS.indexOf(type)))]!
}

/** Whether a value that is not null has the type. */
export function testFor(type: Type): (value: Value) => boolean {
  if (type === 'def') return () => true
  if (!type.endsWith('[]')) return classNamed(boxed(type))?.test ?? (() => false)
  const holdsAnything = type === 'def[]' || type === 'Object[]'
  return (value) =>
    value instanceof JavaArray &&
    (value.className === type || (holdsAnything && !isPrimitive(value.className.slice(0, -2))))
}

function referenceConversion(type: Type, isCast: boolean): (value: Value) => Value {
  const numeric = (isCast ? CASTS : WIDENINGS).get(PRIMITIVES.get(type) ?? '')
  if (numeric !== undefined) return (value) => (value === null ? null : numeric(value))
  const test = testFor(type)
  return (value) => {
    if (value === null || test(value)) return value
    if (isCast && type === 'String' && value instanceof Char) return value.toString()
    throw cannotCast(value, type)
  }
}

function isImpossible(from: Type, to: Type, isCast: boolean): boolean {
  if (isNumeric(from) && isNumeric(to))
    return !isCast && WIDTHS.indexOf(from) > Math.max(WIDTHS.indexOf(to), WIDTHS.indexOf('int'))
  if (isCast && [from, to].includes('char') && [from, to].includes('String')) return false
  return (isPrimitive(from) || from === 'String' || from === 'null') && (isPrimitive(to) || to === 'String')
}

/** The value as the type `to`: by a cast, or else as an assignment converts it. */
export function convert(value: Typed, to: Type, scope: Scope, node: { at: number }, isCast = false): Code {
  const { code, type: from } = value
  if (from === to || to === 'def' || to === 'Object' || to === 'void') return code
  if (from === 'null' && !isPrimitive(to)) return code
  if (!value.isInferred && isImpossible(from, to, isCast)) throw scope.mistake(node, `cannot use a ${from} as a ${to}`)
  const narrowsInt = from === 'int' && to === 'char'
  return js`${(isCast || narrowsInt ? CASTS : WIDENINGS).get(to) ?? referenceConversion(to, isCast)}(${code})`
}

export function expressionAs(node: Expression, type: Type, scope: Scope): Code {
  return convert(scope.expression(node), type, scope, node)
}
