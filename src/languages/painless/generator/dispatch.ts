import { double, type Fields, float, isFields, long, type Value } from '../../../record/value.js'
import { type Code, generate, joinCode, js, variable } from '../../../support/codegen.js'
import { type Method, methodsNamed } from '../library/registry.js'
import { getIndex, noSuchField, noSuchMethod } from '../runtime/access.js'
import { asBoolean, asChar, asDouble, asFloat, asInt, asLong, asString, cannotCast } from '../runtime/casts.js'
import { itemsOf } from '../runtime/collections.js'
import { byte, type Call, char, JavaArray, Lambda, short } from '../runtime/objects.js'
import { testFor } from './types.js'

function asFunction(value: Value): Call {
  if (value instanceof Lambda) return value.call
  throw cannotCast(value, 'Function')
}

function asMap(value: Value): Fields {
  if (isFields(value)) return value
  throw cannotCast(value, 'Map')
}

const UNBOXERS = new Map<string, (value: Value) => unknown>([
  ['boolean', asBoolean],
  ['char', asChar],
  ['int', asInt],
  ['long', asLong],
  ['float', asFloat],
  ['double', asDouble],
  ['String', asString],
  ['Map', asMap],
  ['Collection', itemsOf],
  ['Function', asFunction],
])

const BOXERS = new Map<string, (value: never) => Value>([
  ['byte', byte],
  ['short', short],
  ['char', char],
  ['long', long],
  ['float', float],
  ['double', double],
])

function unboxer(type: string): (value: Value) => unknown {
  let unbox = UNBOXERS.get(type)
  if (unbox === undefined) {
    const test = testFor(type)
    unbox = (value) => {
      if (value === null || !test(value)) throw cannotCast(value, type)
      return value
    }
    UNBOXERS.set(type, unbox)
  }
  return unbox
}

/** Calls one method, checking each argument against its signature. */
export function invocation(method: Method, self: Code | undefined, args: readonly Code[]): Code {
  const checked = method.parameters.map((type, i) => (type === 'def' ? args[i]! : js`${unboxer(type)}(${args[i]})`))
  const call = js`${method.body}(${joinCode(self === undefined ? checked : [self, ...checked], ',')})`
  if (method.returns === 'void') return js`(${call}, null)`
  if (method.returns === 'boolean' || method.returns === 'int') return call
  const box = BOXERS.get(method.returns)
  return box === undefined ? js`(${call} ?? null)` : js`${box}(${call})`
}

export function overloads(name: string, arity: number): Method[] {
  return methodsNamed(name).filter(({ parameters }) => parameters.length === arity)
}

function branches(candidates: readonly Method[], args: readonly Code[]): Code {
  const each = candidates.map((method) => js`if (${method.owner.test}(o)) return ${invocation(method, js`o`, args)};`)
  return js`if (o !== null) { ${joinCode(each)} }`
}

const dispatchers = new Map<string, Call>()

function remembered(key: string, code: () => Code): Call {
  if (!dispatchers.has(key)) dispatchers.set(key, generate<Call>(code()))
  return dispatchers.get(key)!
}

/** Takes a receiver and arguments. It chooses among only those classes that have the method, with no look-up by name. */
export function dispatcher(name: string, arity: number): Call {
  const args = Array.from({ length: arity }, (_, i) => variable(i))
  return remembered(
    `${name}/${arity}`,
    () => js`(${joinCode([js`o`, ...args], ',')}) => {
      ${branches(overloads(name, arity), args)}
      throw ${noSuchMethod}(o, ${name})
    }`,
  )
}

/** Reads `target.name` where the target is no map: a length, a list's item or a getter. It is given the name too. */
export function propertyReader(name: string): (target: Value, name: string) => Value {
  const suffix = name[0]!.toUpperCase() + name.slice(1)
  const getters = [...overloads(`get${suffix}`, 0), ...overloads(`is${suffix}`, 0)]
  if (getters.length === 0) return plainProperty
  return remembered(name, () => js`(o) => { ${branches(getters, [])} return ${plainProperty}(o, ${name}) }`)
}

function plainProperty(target: Value, name: string): Value {
  if (name === 'length' && target instanceof JavaArray) return target.items.length
  if (Array.isArray(target) && /^\d+$/.test(name)) return getIndex(target, Number(name))
  throw noSuchField(target, name)
}
