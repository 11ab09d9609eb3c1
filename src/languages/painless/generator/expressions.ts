import { type Code, joinCode, js } from '../../../support/codegen.js'
import { lineageTest } from '../library/lineage.js'
import { newArray } from '../runtime/access.js'
import { mapOf } from '../runtime/maps.js'
import { JavaArray, Lambda } from '../runtime/objects.js'
import { kept } from '../runtime/run.js'
import type { Expression, ExpressionOf } from '../syntax/tree.js'
import { functionCall, methodCall, reference, staticCall, staticField } from './calls.js'
import { constantLiteral, numberLiteral, regexLiteral } from './literals.js'
import { binary, conditional, elvis, logical, unary } from './operators.js'
import { assignment, index, member } from './places.js'
import type { Scope, Typed } from './scope.js'
import { convert, expressionAs, testFor } from './types.js'

function variableValue(node: ExpressionOf['variable'], scope: Scope): Typed {
  const found = scope.lookUp(node.name)
  if (found !== undefined) return found
  const isClass = /^[A-Z]|^java$/.test(node.name)
  throw scope.mistake(node, isClass ? `the class ${node.name} is not supported` : `${node.name} is not defined here`)
}

function items(nodes: readonly Expression[], type: string, scope: Scope): Code {
  scope.unit.usesRun = true
  return js`[${joinCode(
    nodes.map((node) => js`${kept}(${expressionAs(node, type, scope)})`),
    ',',
  )}]`
}

function instanceTest({ operand, type }: ExpressionOf['instanceof'], scope: Scope): Typed {
  const byLineage = lineageTest(type)
  if (byLineage !== undefined) scope.unit.usesRun = true
  const test = byLineage ?? testFor(type)
  return { code: js`((t = ${scope.expression(operand).code}) !== null && ${test}(t))`, type: 'boolean' }
}

const GENERATORS: { [Kind in Expression['kind']]: (node: ExpressionOf[Kind], scope: Scope) => Typed } = {
  constant: constantLiteral,
  number: numberLiteral,
  regex: regexLiteral,
  variable: variableValue,
  member,
  index,
  call: methodCall,
  functionCall,
  staticField,
  staticCall,
  unary,
  binary,
  logical,
  conditional,
  assignment,
  reference,
  list: (node, scope) => ({ code: items(node.items, 'def', scope), type: 'List' }),
  map(node, scope) {
    scope.unit.usesRun = true
    const parts = node.entries.flat().map((part) => scope.expression(part).code)
    return { code: js`${mapOf}(${joinCode(parts, ',')})`, type: 'Map' }
  },
  sizedArray({ type, sizes }, scope) {
    scope.unit.usesRun = true
    const lengths = sizes.map((size) => expressionAs(size, 'int', scope))
    return { code: js`${newArray}(${type}, ${joinCode(lengths, ',')})`, type }
  },
  filledArray: ({ type, items: nodes }, scope) => ({
    code: js`(new ${JavaArray}(${type}, ${items(nodes, type.slice(0, -2), scope)}))`,
    type,
  }),
  instanceof: instanceTest,
  cast: (node, scope) => ({
    code: convert(scope.expression(node.operand), node.type, scope, node, true),
    type: node.type === 'void' ? 'def' : node.type,
  }),
  elvis,
  lambda: ({ parameters, body }, scope) => ({
    code: js`(new ${Lambda}(${scope.unit.callable(parameters, body, 'def', scope)}))`,
    type: 'def',
  }),
}

export function expression(node: Expression, scope: Scope): Typed {
  return (GENERATORS[node.kind] as (node: Expression, scope: Scope) => Typed)(node, scope)
}
