import { ExpressionParser } from './expression-parser.js'
import type { Expression, FunctionDefinition, Script, Statement, StatementOf } from './tree.js'

export class Parser extends ExpressionParser {
  script(): Script {
    const functions: FunctionDefinition[] = []
    const body: Statement[] = []
    while (this.peek().kind !== 'end') {
      if (this.accept(';')) continue
      const definition = this.functionDefinition()
      if (definition === undefined) body.push(this.statement())
      else functions.push(definition)
    }
    return { functions, body }
  }

  private functionDefinition(): FunctionDefinition | undefined {
    const returns = this.typeBefore(() => this.seesName() && this.sees('(', 1))
    if (returns === undefined) return undefined
    const { at, text: name } = this.take()
    this.expect('(')
    return { at, name, returns, parameters: this.separated(')', () => this.parameter()), body: this.block() }
  }

  protected block(): Statement[] {
    this.expect('{')
    const statements: Statement[] = []
    while (!this.accept('}')) {
      if (this.peek().kind === 'end') throw this.expected('"}"')
      if (!this.accept(';')) statements.push(this.statement())
    }
    return statements
  }

  private body(): Statement[] {
    if (this.accept(';')) return []
    return this.sees('{') ? this.block() : [this.statement()]
  }

  private statement(): Statement {
    return this.nested(() => {
      const { at } = this.peek()
      if (this.accept('if')) return this.branches(at)
      if (this.accept('for')) return this.forLoop(at)
      if (this.accept('while')) return { kind: 'loop', at, test: this.bracketed(), body: this.body() }
      if (this.accept('try')) return this.attempt(at)
      const statement = this.simpleStatement(at)
      if (!this.seesStatementEnd()) throw this.expected('";"')
      this.accept(';')
      return statement
    })
  }

  private seesStatementEnd(): boolean {
    return this.sees(';') || this.sees('}') || this.peek().kind === 'end'
  }

  private simpleStatement(at: number): Statement {
    if (this.accept('break')) return { kind: 'break', at }
    if (this.accept('continue')) return { kind: 'continue', at }
    if (this.accept('throw')) return { kind: 'throw', at, value: this.expression() }
    if (this.accept('return'))
      return { kind: 'return', at, value: this.seesStatementEnd() ? undefined : this.expression() }
    if (!this.accept('do')) return this.declarationOrExpression(at)
    const body = this.block()
    this.expect('while')
    return { kind: 'do', at, body, test: this.bracketed() }
  }

  private declarationOrExpression(at: number): Statement {
    const type = this.seesName() && this.seesName(1) ? this.type() : this.typeBefore(() => this.seesName())
    if (type === undefined) return { kind: 'expression', at, expression: this.expression() }
    const variables: StatementOf['declaration']['variables'] = []
    do variables.push({ name: this.name(), value: this.accept('=') ? this.expression() : undefined })
    while (this.accept(','))
    return { kind: 'declaration', at, type, variables }
  }

  private bracketed(): Expression {
    this.expect('(')
    const expression = this.expression()
    this.expect(')')
    return expression
  }

  private branches(at: number): Statement {
    const branches: StatementOf['if']['branches'] = []
    do {
      branches.push({ test: this.bracketed(), body: this.body() })
      if (!this.accept('else')) return { kind: 'if', at, branches, otherwise: [] }
    } while (this.accept('if'))
    return { kind: 'if', at, branches, otherwise: this.body() }
  }

  private forLoop(at: number): Statement {
    this.expect('(')
    const type = this.sees('in', 1) ? 'def' : this.typeBefore(() => this.sees(':', 1))
    if (type !== undefined) {
      const variable = { type, name: this.name() }
      this.take()
      const source = this.expression()
      this.expect(')')
      return { kind: 'each', at, variable, source, body: this.body() }
    }
    const start = this.sees(';') ? undefined : this.declarationOrExpression(this.peek().at)
    this.expect(';')
    const test = this.sees(';') ? undefined : this.expression()
    this.expect(';')
    const step = this.sees(')') ? undefined : this.expression()
    this.expect(')')
    return { kind: 'loop', at, start, test, step, body: this.body() }
  }

  private attempt(at: number): Statement {
    const body = this.block()
    const handlers: StatementOf['try']['handlers'] = []
    do {
      this.expect('catch')
      this.expect('(')
      const variable = { type: this.type(), name: this.name() }
      this.expect(')')
      handlers.push({ variable, body: this.block() })
    } while (this.sees('catch'))
    return { kind: 'try', at, body, handlers }
  }
}
