import type { Value } from '../../../record/value.js'
import { type Code, joinCode, js } from '../../../support/codegen.js'
import { descendsFrom } from '../library/registry.js'
import { step } from '../runtime/budget.js'
import { cannotCast, defaultValue } from '../runtime/casts.js'
import { JavaException } from '../runtime/exceptions.js'
import { iterate } from '../runtime/iterators.js'
import type { Expression, Parameter, Statement, StatementOf, Type } from '../syntax/tree.js'
import { operand } from './operators.js'
import { Scope } from './scope.js'
import { convert, expressionAs, testFor } from './types.js'

const HAS_EFFECT = new Set<Expression['kind']>([
  'assignment',
  'call',
  'functionCall',
  'staticCall',
  'conditional',
  'elvis',
])

function throwable(value: Value): JavaException {
  return value instanceof JavaException ? value : cannotCast(value, 'Exception')
}

function returning(value: Expression | undefined, scope: Scope): Code {
  const { returns } = scope.frame
  if (value === undefined) return js`return ${defaultValue(returns)};`
  const code = expressionAs(value, returns, scope)
  return returns === 'void' ? js`${code}; return null;` : js`return ${code};`
}

function declaration(node: StatementOf['declaration'], scope: Scope): Code {
  const each = node.variables.map(({ name, value }) => {
    const initial = value === undefined ? js`${defaultValue(node.type)}` : expressionAs(value, node.type, scope)
    return js`${scope.declare(name, node.type)} = ${initial}`
  })
  return js`let ${joinCode(each, ',')};`
}

function loopBody(body: readonly Statement[], scope: Scope): Code {
  scope.unit.isUnbounded = true
  return js`{ ${step}(); ${block(body, scope.inner(true), false)} }`
}

function loop(node: StatementOf['loop'], outer: Scope): Code {
  const scope = outer.inner()
  const start = node.start === undefined ? js`;` : statement(node.start, scope, false)
  const test = node.test === undefined ? js`` : expressionAs(node.test, 'boolean', scope)
  const next = node.step === undefined ? js`` : scope.expression(node.step).code
  return js`for (${start} ${test}; ${next}) ${loopBody(node.body, scope)}`
}

function each(node: StatementOf['each'], outer: Scope): Code {
  const source = outer.expression(node.source).code
  const scope = outer.inner()
  const iterator = scope.fresh()
  const item = convert({ code: js`${iterator}.next()`, type: 'def' }, node.variable.type, scope, node, true)
  return js`for (const ${iterator} = ${iterate}(${source}); ${iterator}.hasNext(); ) {
    let ${scope.declare(node.variable.name, node.variable.type)} = ${item};
    ${loopBody(node.body, scope)}
  }`
}

/** Only Java exceptions are caught, so a budget's failure passes every handler. */
function attempt(node: StatementOf['try'], outer: Scope, isLast: boolean): Code {
  const body = block(node.body, outer, isLast)
  const handlers = node.handlers.map(({ variable, body }) => {
    if (!descendsFrom(variable.type, 'Exception')) throw outer.mistake(node, `${variable.type} is not an exception`)
    const scope = outer.inner()
    const caught = scope.declare(variable.name, variable.type)
    return js`if (${testFor(variable.type)}(e)) { let ${caught} = e; ${block(body, scope, isLast)} } else `
  })
  return js`try { ${body} } catch (e) { ${joinCode(handlers)} throw e }`
}

/** The last statement of a function, where it is an expression, gives the function's result. */
function statement(node: Statement, scope: Scope, isLast: boolean): Code {
  switch (node.kind) {
    case 'expression':
      if (isLast && scope.frame.returns === 'def') return js`return ${operand(node.expression, scope).code};`
      if (isLast && scope.frame.returns !== 'void') return returning(node.expression, scope)
      if (!HAS_EFFECT.has(node.expression.kind))
        throw scope.mistake(node, 'this value is not used; assign or return it')
      return js`${scope.expression(node.expression).code};`
    case 'declaration':
      return declaration(node, scope)
    case 'if': {
      const branches = node.branches.map(
        ({ test, body }) => js`if (${expressionAs(test, 'boolean', scope)}) { ${block(body, scope, isLast)} } else `,
      )
      return js`${joinCode(branches)} { ${block(node.otherwise, scope, isLast)} }`
    }
    case 'loop':
      return loop(node, scope)
    case 'do':
      return js`do ${loopBody(node.body, scope)} while (${expressionAs(node.test, 'boolean', scope)});`
    case 'each':
      return each(node, scope)
    case 'break':
    case 'continue':
      if (!scope.isInLoop) throw scope.mistake(node, `${node.kind} belongs inside a loop`)
      return node.kind === 'break' ? js`break;` : js`continue;`
    case 'return':
      return returning(node.value, scope)
    case 'throw':
      return js`throw ${throwable}(${scope.expression(node.value).code});`
    case 'try':
      return attempt(node, scope, isLast)
  }
}

function block(statements: readonly Statement[], outer: Scope, isLast: boolean): Code {
  const scope = outer.inner()
  return joinCode(statements.map((node, i) => statement(node, scope, isLast && i === statements.length - 1)))
}

/** The statements of a function whose parameters `scope` holds. */
export function functionBody(body: readonly Statement[], scope: Scope): Code {
  const code = block(body, scope, true)
  return js`${scope.declarations()} ${code} ${returning(undefined, scope)}`
}

export function callable(
  parameters: readonly Parameter[],
  body: readonly Statement[],
  returns: Type,
  outer: Scope,
): Code {
  outer.unit.isUnbounded = true
  const scope = new Scope(outer.unit, { returns, temporaries: [] }, outer)
  const names = parameters.map(({ name, type }) => scope.declare(name, type))
  const checks = parameters.map(({ type }, i) =>
    type === 'def' ? js`` : js`${names[i]} = ${convert({ code: names[i]!, type: 'def' }, type, scope, { at: 0 })};`,
  )
  const list = joinCode(
    names.map((name) => js`${name} = null`),
    ',',
  )
  return js`(${list}) => { ${step}(); ${joinCode(checks)} ${functionBody(body, scope)} }`
}
