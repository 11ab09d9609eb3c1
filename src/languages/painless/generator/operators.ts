import { type Code, joinCode, js } from '../../../support/codegen.js'
import { findsPattern, matchesPattern } from '../library/regex.js'
import { difference, OPERATORS, UNARY_OPERATORS } from '../runtime/arithmetic.js'
import { concatenate } from '../runtime/budget.js'
import { identical, looselyEquals } from '../runtime/equality.js'
import { show } from '../runtime/text.js'
import type { Expression, ExpressionOf } from '../syntax/tree.js'
import type { Scope, Typed } from './scope.js'
import { convert, expressionAs, isNumeric, promoted } from './types.js'

type Form = (left: Code, right: Code) => Code

const INT_FORMS: Readonly<Record<string, Form>> = {
  '+': (a, b) => js`((${a} + ${b}) | 0)`,
  '-': (a, b) => js`((${a} - ${b}) | 0)`,
  '*': (a, b) => js`${Math.imul}(${a}, ${b})`,
  '&': (a, b) => js`(${a} & ${b})`,
  '|': (a, b) => js`(${a} | ${b})`,
  '^': (a, b) => js`(${a} ^ ${b})`,
  '<<': (a, b) => js`(${a} << ${b})`,
  '>>': (a, b) => js`(${a} >> ${b})`,
}

const COMPARISONS: Readonly<Record<string, Form>> = {
  '<': (a, b) => js`(${a} < ${b})`,
  '<=': (a, b) => js`(${a} <= ${b})`,
  '>': (a, b) => js`(${a} > ${b})`,
  '>=': (a, b) => js`(${a} >= ${b})`,
}

/** Values of these types equal only what is identical to them. */
const COMPARED_DIRECTLY = ['null', 'String', 'boolean']

/**
 * An expression in a place that asks for no type: an operand, or what is passed to or stored in a `def` receiver.
 * There `test ? 1 : 2.0` gives `1.0`. Where a type is asked for, even `def`, each branch keeps its own.
 */
export function operand(node: Expression, scope: Scope): Typed {
  if (node.kind === 'elvis') return elvis(node, scope, true)
  return node.kind === 'conditional' ? conditional(node, scope, true) : scope.expression(node)
}

export function elvis(node: ExpressionOf['elvis'], scope: Scope, promotes = false): Typed {
  const left = scope.expression(node.left)
  const right = promotes ? operand(node.right, scope) : scope.expression(node.right)
  return { code: js`(${left.code} ?? ${right.code})`, type: 'def' }
}

export function conditional(node: ExpressionOf['conditional'], scope: Scope, promotes = false): Typed {
  const test = expressionAs(node.test, 'boolean', scope)
  const branches = [node.whenTrue, node.whenFalse].map((branch) =>
    promotes ? operand(branch, scope) : scope.expression(branch),
  ) as [Typed, Typed]
  const [first, second] = branches
  const isInferred = first.isInferred || second.isInferred
  const common = promotes && !isInferred ? promoted(first.type, second.type) : 'def'
  const type = first.type === second.type ? first.type : common
  const [whenTrue, whenFalse] = branches.map((branch) => convert(branch, type, scope, node))
  return { code: js`(${test} ? ${whenTrue} : ${whenFalse})`, type, isInferred }
}

function requireNumbers(operator: string, operands: readonly Typed[], scope: Scope, node: Expression): void {
  const takesBooleans = ['&', '|', '^'].includes(operator)
  for (const { type, isInferred } of operands) {
    if (isInferred || !COMPARED_DIRECTLY.includes(type) || (takesBooleans && type === 'boolean')) continue
    throw scope.mistake(node, `cannot apply ${operator} to a ${type}`)
  }
}

export function arithmetic(operator: string, left: Typed, right: Typed, scope: Scope, node: Expression): Typed {
  const isInferred = left.isInferred || right.isInferred
  if (operator === '+') scope.unit.usesRun = true
  if (operator === '+' && (left.type === 'String' || right.type === 'String'))
    return { code: js`${concatenate}(${show}(${left.code}), ${show}(${right.code}))`, type: 'String', isInferred }
  if (operator !== '+') requireNumbers(operator, [left, right], scope, node)
  const inline = left.type === 'int' && right.type === 'int' ? INT_FORMS[operator] : undefined
  const isShift = ['<<', '>>', '>>>'].includes(operator) && isNumeric(right.type)
  return {
    code: inline?.(left.code, right.code) ?? js`${OPERATORS[operator]}(${left.code}, ${right.code})`,
    type: isShift ? promoted(left.type) : promoted(left.type, right.type),
    isInferred,
  }
}

function equality(node: ExpressionOf['binary'], left: Typed, right: Typed, scope: Scope): Code {
  const types = [left.type, right.type]
  if (types.some((type) => COMPARED_DIRECTLY.includes(type)) || types.every((type) => type === 'int'))
    return js`(${left.code} === ${right.code})`
  if (!types.some(isNumeric)) scope.unit.usesRun = true
  const isIdentity = ['===', '!=='].includes(node.operator) && !types.every(isNumeric)
  return js`${isIdentity ? identical : looselyEquals}(${left.code}, ${right.code})`
}

export function binary(node: ExpressionOf['binary'], scope: Scope): Typed {
  const { operator } = node
  const left = operand(node.left, scope)
  const right = operand(node.right, scope)
  if (Object.hasOwn(OPERATORS, operator)) return arithmetic(operator, left, right, scope, node)
  const comparison = COMPARISONS[operator]
  let code: Code
  if (comparison !== undefined) {
    requireNumbers(operator, [left, right], scope, node)
    const areInts = left.type === 'int' && right.type === 'int'
    code = areInts
      ? comparison(left.code, right.code)
      : comparison(js`${difference}(${left.code}, ${right.code})`, js`0`)
  } else if (operator.endsWith('~')) {
    code = js`${operator === '=~' ? findsPattern : matchesPattern}(${left.code}, ${right.code})`
  } else {
    code = equality(node, left, right, scope)
    if (operator.startsWith('!')) code = js`(!${code})`
  }
  return { code, type: 'boolean' }
}

export function unary(node: ExpressionOf['unary'], scope: Scope): Typed {
  if (node.operator === '!') return { code: js`(!${expressionAs(node.operand, 'boolean', scope)})`, type: 'boolean' }
  const value = operand(node.operand, scope)
  requireNumbers(node.operator, [value], scope, node)
  return { ...value, code: js`${UNARY_OPERATORS[node.operator]}(${value.code})`, type: promoted(value.type) }
}

export function logical(node: ExpressionOf['logical'], scope: Scope): Typed {
  const operator = node.operator === '&&' ? js` && ` : js` || `
  const [first, ...rest] = node.operands.map((each) => expressionAs(each, 'boolean', scope))
  return { code: js`(${first}${joinCode(rest.map((code) => js`${operator}${code}`))})`, type: 'boolean' }
}
