import { getKey, isFields } from '../../../record/value.js'
import { type Code, js } from '../../../support/codegen.js'
import { getIndex, setIndex, setListMember } from '../runtime/access.js'
import { castLike } from '../runtime/casts.js'
import { edit, keptAt } from '../runtime/run.js'
import type { Expression, ExpressionOf, Type } from '../syntax/tree.js'
import { propertyReader } from './dispatch.js'
import { arithmetic, operand } from './operators.js'
import type { Scope, Typed } from './scope.js'
import { convert, isDynamic, isPrimitive } from './types.js'

/** A getter comes before a key, so `map.empty` is `map.isEmpty()`. A map has no other. */
const MAP_GETTER = 'empty'

function isContext(node: Expression, scope: Scope): boolean {
  return node.kind === 'variable' && node.name === 'ctx' && scope.isGiven('ctx')
}

/** A map's key. A name that every object inherits, such as `constructor`, takes the careful way. */
function entry(map: Code, name: string): Code {
  return name in Object.prototype ? js`(${getKey}(${map}, ${name}) ?? null)` : js`(${map}[${name}] ?? null)`
}

function readMember(target: Code, name: string, isNullSafe = false): Code {
  const other = js`${propertyReader(name)}(t, ${name})`
  const property = isNullSafe ? js`t === null ? null : ${other}` : other
  if (name === MAP_GETTER) return js`(t = ${target}, ${property})`
  return js`(${isFields}(t = ${target}) ? ${entry(js`t`, name)} : ${property})`
}

export function member(node: ExpressionOf['member'], scope: Scope): Typed {
  const target = scope.expression(node.target)
  if (isContext(node.target, scope) && node.name !== MAP_GETTER)
    return { code: entry(target.code, node.name), type: 'def' }
  const isLength = node.name === 'length' && target.type.endsWith('[]') && !node.isNullSafe
  const code = readMember(target.code, node.name, node.isNullSafe)
  return { code, type: isLength ? 'int' : 'def', isInferred: target.isInferred }
}

function elementType({ type }: Typed): Type {
  return type.endsWith('[]') && type !== 'Object[]' ? type.slice(0, -2) : 'def'
}

export function index(node: ExpressionOf['index'], scope: Scope): Typed {
  const target = scope.expression(node.target)
  if (node.key.kind === 'constant' && typeof node.key.value === 'string') {
    const name = node.key.value
    return {
      code: js`(${isFields}(t = ${target.code}) ? ${entry(js`t`, name)} : ${getIndex}(t, ${name}))`,
      type: 'def',
    }
  }
  scope.unit.usesRun = true
  const code = js`${getIndex}(${target.code}, ${scope.expression(node.key).code})`
  return { code, type: elementType(target), isInferred: target.isInferred }
}

/** Something that can be assigned to. `prepare` evaluates its parts once, and ends in a comma. */
interface Place {
  readonly prepare: Code
  readonly current: Typed
  /** The map, list or array that holds it. A variable has none. */
  readonly container?: Typed
  write(value: Code): Code
}

function memberPlace(node: ExpressionOf['member'], scope: Scope): Place {
  const { name } = node
  const container = scope.expression(node.target)
  const target = scope.temporary()
  const store =
    name === '__proto__'
      ? js`${setIndex}(${target}, ${name}, t)`
      : js`${edit}(${target})[${name}] = ${keptAt}(${target}, ${name}, t)`
  return {
    container,
    prepare: js`${target} = ${container.code},`,
    current: { code: readMember(target, name), type: 'def' },
    write: (value) => js`(t = ${value}, ${isFields}(${target}) ? ${store} : ${setListMember}(${target}, ${name}, t))`,
  }
}

function indexPlace(node: ExpressionOf['index'], scope: Scope): Place {
  const container = scope.expression(node.target)
  const [target, key] = [scope.temporary(), scope.temporary()]
  return {
    container,
    prepare: js`${target} = ${container.code}, ${key} = ${scope.expression(node.key).code},`,
    current: { code: js`${getIndex}(${target}, ${key})`, type: elementType(container) },
    write: (value) => js`${setIndex}(${target}, ${key}, ${value})`,
  }
}

function placeOf(node: Expression, scope: Scope): Place {
  if (node.kind === 'member' && !node.isNullSafe) return memberPlace(node, scope)
  if (node.kind === 'index') return indexPlace(node, scope)
  if (node.kind !== 'variable' || scope.isGiven(node.name))
    throw scope.mistake(node, 'only a variable, a field or an item can be assigned to')
  const current = scope.expression(node)
  return { prepare: js``, current, write: (value) => js`(${current.code} = ${value})` }
}

export function assignment(node: ExpressionOf['assignment'], scope: Scope): Typed {
  scope.unit.usesRun = true
  const { prepare, current, container, write } = placeOf(node.target, scope)
  const { type } = current
  const asksNoType = node.operator !== undefined || (container !== undefined && isDynamic(container))
  const value = asksNoType ? operand(node.value, scope) : scope.expression(node.value)
  if (node.operator === undefined) return { code: js`(${prepare} ${write(convert(value, type, scope, node))})`, type }
  const old = scope.temporary()
  const result = arithmetic(node.operator, { code: old, type }, value, scope, node)
  const stored =
    type === 'def' ? js`${castLike}(${old}, ${result.code})` : convert(result, type, scope, node, isPrimitive(type))
  return {
    code: js`(${prepare} ${old} = ${current.code}, ${write(stored)}${node.yieldsOld ? js`, ${old}` : js``})`,
    type,
  }
}
