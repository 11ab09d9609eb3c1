import { double, float, long, type Value } from '../../../record/value.js'
import { js } from '../../../support/codegen.js'
import { messageOf } from '../../../support/errors.js'
import { Pattern } from '../library/regex.js'
import type { Expression, ExpressionOf, Type } from '../syntax/tree.js'
import type { Scope, Typed } from './scope.js'

function numberValue(node: ExpressionOf['number'], scope: Scope): [Value, Type] {
  const { text, isNegative } = node
  const outOfRange = (type: string): Error => scope.mistake(node, `${text.slice(0, 40)} is not a valid ${type}`)
  if (!/^0x/i.test(text) && /[.efd]/i.test(text)) {
    const real = Number.parseFloat(text) * (isNegative ? -1 : 1)
    return /f$/i.test(text) ? [float(real), 'float'] : [double(real), 'double']
  }
  const isLong = /l$/i.test(text)
  const digits = isLong ? text.slice(0, -1) : text
  if (digits.length > 64 || /^0\d*[89]/.test(digits)) throw outOfRange('number')
  const whole = BigInt(digits.replace(/^0(?=\d)/, '0o')) * (isNegative ? -1n : 1n)
  if (BigInt.asIntN(isLong ? 64 : 32, whole) !== whole) throw outOfRange(isLong ? 'long' : 'int; end a long with L')
  return isLong ? [long(whole), 'long'] : [Number(whole), 'int']
}

/** `undefined` where the expression is no literal. */
export function constantValue(node: Expression, scope: Scope): Value | undefined {
  if (node.kind === 'constant') return node.value
  return node.kind === 'number' ? numberValue(node, scope)[0] : undefined
}

export function numberLiteral(node: ExpressionOf['number'], scope: Scope): Typed {
  const [value, type] = numberValue(node, scope)
  return { code: js`${value}`, type }
}

export function constantLiteral({ value }: ExpressionOf['constant']): Typed {
  return { code: js`${value}`, type: value === null ? 'null' : typeof value === 'string' ? 'String' : 'boolean' }
}

export function regexLiteral(node: ExpressionOf['regex'], scope: Scope): Typed {
  scope.unit.isUnbounded = true
  try {
    return { code: js`${new Pattern(node.pattern, node.flags)}`, type: 'Pattern' }
  } catch (error) {
    throw scope.mistake(node, messageOf(error))
  }
}
