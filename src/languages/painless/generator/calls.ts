import type { Value } from '../../../record/value.js'
import { type Code, generate, joinCode, js } from '../../../support/codegen.js'
import { descendsFrom, isType, type Method, methodsNamed, staticsOf } from '../library/registry.js'
import { GLOBALS } from '../library/write-field.js'
import { step } from '../runtime/budget.js'
import { indexIn } from '../runtime/equality.js'
import { illegalArgument } from '../runtime/exceptions.js'
import { Lambda } from '../runtime/objects.js'
import type { Expression, ExpressionOf, Type } from '../syntax/tree.js'
import { dispatcher, invocation, overloads } from './dispatch.js'
import { constantValue } from './literals.js'
import { operand } from './operators.js'
import { processorCall } from './processor-calls.js'
import type { Scope, Typed } from './scope.js'
import { boxed, convert, isDynamic, isPrimitive } from './types.js'

function withArity(name: string, arity: number): string {
  return `${name} with ${arity} argument${arity === 1 ? '' : 's'}`
}

function resultType({ returns }: Method): Type {
  return returns === 'void' ? 'def' : returns
}

/** `['a', 'b'].contains(x)`, with the list made once. */
function constantMembership(node: ExpressionOf['call'], scope: Scope): Typed | undefined {
  if (node.target.kind !== 'list' || node.name !== 'contains' || node.args.length !== 1) return undefined
  const items = node.target.items.map((item) => constantValue(item, scope))
  if (items.includes(undefined)) return undefined
  const sought = scope.expression(node.args[0]!).code
  if (items.some((item) => typeof item === 'object' && item !== null)) {
    scope.unit.usesRun = true
    return { code: js`(${indexIn}(${items}, ${sought}) >= 0)`, type: 'boolean' }
  }
  if (items.length > 6) return { code: js`${new Set(items)}.has(${sought})`, type: 'boolean' }
  return { code: js`(t = ${sought}, ${joinCode(items.map((item) => js`t === ${item} ||`))} false)`, type: 'boolean' }
}

export function methodCall(node: ExpressionOf['call'], scope: Scope): Typed {
  const membership = constantMembership(node, scope)
  if (membership !== undefined) return membership
  const target = operand(node.target, scope)
  const isKnown = !isDynamic(target) && target.type !== 'null' && !target.type.endsWith('[]')
  const owner = boxed(target.type)
  const candidates = overloads(node.name, node.args.length).filter(
    ({ owner: { name } }) => !isKnown || descendsFrom(owner, name) || descendsFrom(name, owner),
  )
  if (candidates.length === 0) {
    const place = isKnown ? ` on a ${owner}` : ''
    throw scope.mistake(node, `the method ${withArity(node.name, node.args.length)} is not supported${place}`)
  }
  scope.unit.usesRun = true
  const dispatch = dispatcher(node.name, node.args.length)
  const values = node.args.map((arg) => (isDynamic(target) ? operand(arg, scope) : scope.expression(arg)))
  const args = joinCode(values.map(({ code }) => js`, ${code}`))
  if (node.isNullSafe) return { code: js`((t = ${target.code}) === null ? null : ${dispatch}(t${args}))`, type: 'def' }
  const [type, ...others] = new Set(candidates.map(resultType))
  return { code: js`${dispatch}(${target.code}${args})`, type: others.length > 0 ? 'def' : type!, isInferred: !isKnown }
}

function callStatic(method: Method, args: readonly Expression[], scope: Scope): Typed {
  scope.unit.usesRun = true
  // A range is the one stream that can be longer than the record.
  if (method.name.startsWith('range')) scope.unit.isUnbounded = true
  const values = args.map((arg) => scope.expression(arg).code)
  return { code: invocation(method, undefined, values), type: resultType(method) }
}

function findStatic(type: Type, name: string, arity: number): Method | undefined {
  return staticsOf(type, 'statics').find((method) => method.name === name && method.parameters.length === arity)
}

export function staticCall(node: ExpressionOf['staticCall'], scope: Scope): Typed {
  const processor = node.type === 'Processors' ? processorCall(node, scope) : undefined
  if (processor !== undefined) return processor
  const method = findStatic(node.type, node.name, node.args.length)
  const name = node.name === 'new' ? `new ${node.type}` : `${node.type}.${node.name}`
  if (method === undefined) throw scope.mistake(node, `${withArity(name, node.args.length)} is not supported`)
  return callStatic(method, node.args, scope)
}

export function staticField(node: ExpressionOf['staticField'], scope: Scope): Typed {
  const constant = staticsOf(node.type, 'constants').find(({ name }) => name === node.name)
  if (constant === undefined) throw scope.mistake(node, `${node.type}.${node.name} is not supported`)
  // A collection can be changed, so records must not share one.
  if (['List', 'Map', 'Set'].includes(constant.returns)) return callStatic(constant, [], scope)
  return { code: js`${generate<Value>(invocation(constant, undefined, []))}`, type: constant.returns }
}

export function functionCall(node: ExpressionOf['functionCall'], scope: Scope): Typed {
  const own = scope.unit.functions.find(
    ({ definition }) => definition.name === node.name && definition.parameters.length === node.args.length,
  )
  if (own === undefined) {
    const global = findStatic(GLOBALS, node.name, node.args.length)
    if (global !== undefined) return callStatic(global, node.args, scope)
    throw scope.mistake(node, `no function ${withArity(node.name, node.args.length)} is defined`)
  }
  const { returns, parameters } = own.definition
  const args = node.args.map((arg, i) => {
    const value = scope.expression(arg)
    // The function converts its own arguments. This refuses at load what it never could.
    if (isPrimitive(value.type)) convert(value, parameters[i]!.type, scope, arg)
    return value.code
  })
  return { code: js`${own.code}(${joinCode(args, ',')})`, type: returns === 'void' ? 'def' : returns }
}

/** What a method reference does for each number of arguments that it can take. */
function referenceForms(node: ExpressionOf['reference'], scope: Scope): [arity: number, call: Code][] {
  const { owner, name } = node
  if (owner === 'this') {
    const named = scope.unit.functions.filter(({ definition }) => definition.name === name)
    return named.map(({ definition, code }) => [definition.parameters.length, js`${code}(...a)`])
  }
  const arities = [...new Set(methodsNamed(name).map(({ parameters }) => parameters.length))]
  if (!isType(owner)) {
    const bound = scope.expression({ kind: 'variable', at: node.at, name: owner }).code
    return arities.map((arity) => [arity, js`${dispatcher(name, arity)}(${bound}, ...a)`])
  }
  const statics = staticsOf(owner, 'statics').filter((method) => method.name === name)
  return [
    ...statics.map((method): [number, Code] => [
      method.parameters.length,
      invocation(
        method,
        undefined,
        method.parameters.map((_, i) => js`a[${i}]`),
      ),
    ]),
    ...arities.map((arity): [number, Code] => [arity + 1, js`${dispatcher(name, arity)}(...a)`]),
  ]
}

export function reference(node: ExpressionOf['reference'], scope: Scope): Typed {
  const forms = referenceForms(node, scope)
  const name = `${node.owner}::${node.name}`
  if (forms.length === 0) throw scope.mistake(node, `the method ${name} is not supported`)
  scope.unit.isUnbounded = true
  const choices = joinCode(forms.map(([arity, call]) => js`if (a.length === ${arity}) return ${call};`))
  const mismatch = js`throw ${illegalArgument}(${`${name} takes another number of arguments`})`
  return { code: js`new ${Lambda}((...a) => { ${step}(); ${choices} ${mismatch} })`, type: 'def' }
}
