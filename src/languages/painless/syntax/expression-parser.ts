import { Cursor } from './cursor.js'
import type { Expression, Parameter, Statement, Type } from './tree.js'

/** From the loosest to the tightest. */
const LEVELS = ['|', '^', '&', '== != === !==', 'instanceof', '< <= > >=', '<< >> >>>', '=~ ==~', '+ -', '* / %']
const PRECEDENCE = new Map(LEVELS.flatMap((level, rank) => level.split(' ').map((operator) => [operator, rank])))
const ASSIGNMENT = /^(?:[-+*/%&|^]|<<|>>>?)?=$/
const CONSTANTS = new Map([
  ['true', true],
  ['false', false],
  ['null', null],
])

function increment(target: Expression, symbol: string, yieldsOld: boolean): Expression {
  const { at } = target
  const value: Expression = { kind: 'number', at, text: '1', isNegative: false }
  return { kind: 'assignment', at, target, operator: symbol[0], value, yieldsOld }
}

export abstract class ExpressionParser extends Cursor {
  protected abstract block(): Statement[]

  protected expression(): Expression {
    return this.nested(() => {
      const left = this.logical('||')
      const { at, kind, text } = this.peek()
      if (this.accept('?:')) return { kind: 'elvis', at, left, right: this.expression() }
      if (this.accept('?')) {
        const whenTrue = this.expression()
        this.expect(':')
        return { kind: 'conditional', at, test: left, whenTrue, whenFalse: this.expression() }
      }
      if (kind !== 'symbol' || !ASSIGNMENT.test(text)) return left
      this.take()
      const operator = text.slice(0, -1) || undefined
      return { kind: 'assignment', at, target: left, operator, value: this.expression(), yieldsOld: false }
    })
  }

  private logical(operator: '&&' | '||'): Expression {
    const operands: Expression[] = []
    do operands.push(operator === '||' ? this.logical('&&') : this.binary(0))
    while (this.accept(operator))
    return operands.length === 1 ? operands[0]! : { kind: 'logical', at: operands[0]!.at, operator, operands }
  }

  private binary(loosest: number): Expression {
    let left = this.unary()
    for (;;) {
      const { at, text: operator } = this.peek()
      const rank = PRECEDENCE.get(operator)
      if (rank === undefined || rank < loosest || !this.accept(operator)) return left
      left =
        operator === 'instanceof'
          ? { kind: 'instanceof', at, operand: left, type: this.type() }
          : { kind: 'binary', at, operator, left, right: this.binary(rank + 1) }
    }
  }

  private unary(): Expression {
    const { at, text } = this.peek()
    const operand = (): Expression => this.nested(() => this.unary())
    if (this.accept('++') || this.accept('--')) return increment(operand(), text, false)
    if (this.accept('-') || this.accept('+') || this.accept('!') || this.accept('~')) {
      // The least int and the least long exist only with their sign.
      if (text === '-' && this.peek().kind === 'number')
        return { kind: 'number', at, text: this.take().text, isNegative: true }
      return { kind: 'unary', at, operator: text, operand: operand() }
    }
    if (this.accept('(')) {
      const type = this.typeBefore(() => this.accept(')'))
      if (type !== undefined) return { kind: 'cast', at, type, operand: operand() }
      this.position--
    }
    const chain = this.chain()
    return this.sees('++') || this.sees('--') ? increment(chain, this.take().text, true) : chain
  }

  private chain(): Expression {
    let target = this.primary()
    for (;;) {
      if (this.sees('[')) {
        target = { kind: 'index', at: this.take().at, target, key: this.expression() }
        this.expect(']')
      } else if (this.sees('.') || this.sees('?.')) {
        const isNullSafe = this.take().text === '?.'
        const { at } = this.peek()
        const name = this.member()
        target = this.sees('(')
          ? { kind: 'call', at, target, name, args: this.args(), isNullSafe }
          : { kind: 'member', at, target, name, isNullSafe }
      } else return target
    }
  }

  private member(): string {
    if (this.peek().kind !== 'member') throw this.expected('a field or method name')
    return this.take().text
  }

  private primary(): Expression {
    const { at, kind, text } = this.peek()
    if (kind === 'string') return { kind: 'constant', at, value: this.take().text }
    if (kind === 'number') return { kind: 'number', at, text: this.take().text, isNegative: false }
    if (kind === 'regex') {
      const end = this.take().text.lastIndexOf('/')
      return { kind: 'regex', at, pattern: text.slice(1, end), flags: text.slice(end + 1) }
    }
    if (CONSTANTS.has(text) && this.accept(text)) return { kind: 'constant', at, value: CONSTANTS.get(text) ?? null }
    if (this.accept('[')) return this.collection(at)
    if (this.accept('new')) return this.creation(at)
    if (this.accept('(')) {
      const inner = this.expression()
      this.expect(')')
      return inner
    }
    const type = this.typeBefore(() => this.accept('.'))
    if (type !== undefined) {
      const name = this.member()
      if (this.sees('(')) return { kind: 'staticCall', at, type, name, args: this.args() }
      return { kind: 'staticField', at, type, name }
    }
    if (!this.seesName()) throw this.expected('a value')
    const name = this.name()
    return this.sees('(') ? { kind: 'functionCall', at, name, args: this.args() } : { kind: 'variable', at, name }
  }

  private collection(at: number): Expression {
    if (this.accept(':')) {
      this.expect(']')
      return { kind: 'map', at, entries: [] }
    }
    const items: Expression[] = []
    const entries: [Expression, Expression][] = []
    this.separated(']', () => {
      const first = this.expression()
      if (entries.length === 0 && (items.length > 0 || !this.sees(':'))) return items.push(first)
      this.expect(':')
      return entries.push([first, this.expression()])
    })
    return entries.length > 0 ? { kind: 'map', at, entries } : { kind: 'list', at, items }
  }

  private creation(at: number): Expression {
    let type: Type = this.type()
    if (type.endsWith('[]')) {
      this.expect('{')
      return { kind: 'filledArray', at, type, items: this.separated('}', () => this.expression()) }
    }
    if (!this.sees('[')) return { kind: 'staticCall', at, type, name: 'new', args: this.args() }
    const sizes: Expression[] = []
    for (; this.accept('['); type += '[]') {
      sizes.push(this.expression())
      this.expect(']')
    }
    return { kind: 'sizedArray', at, type, sizes }
  }

  private args(): Expression[] {
    this.expect('(')
    return this.separated(')', () => this.reference() ?? this.lambda() ?? this.expression())
  }

  private reference(): Expression | undefined {
    const { at, kind } = this.peek()
    const owner =
      this.typeBefore(() => this.sees('::')) ?? (kind === 'word' && this.sees('::', 1) ? this.take().text : undefined)
    if (owner === undefined) return undefined
    this.take()
    return { kind: 'reference', at, owner, name: this.accept('new') ? 'new' : this.name() }
  }

  private seesLambda(): boolean {
    if (!this.sees('(')) return this.sees('->', 1)
    let ahead = 1
    while (this.peek(ahead).kind !== 'end' && !this.sees('(', ahead) && !this.sees(')', ahead)) ahead++
    return this.sees(')', ahead) && this.sees('->', ahead + 1)
  }

  protected parameter(): Parameter {
    return { type: this.seesName(1) || this.sees('[', 1) || this.sees('.', 1) ? this.type() : 'def', name: this.name() }
  }

  private lambda(): Expression | undefined {
    if (!this.seesLambda()) return undefined
    const { at } = this.peek()
    const parameters = this.accept('(') ? this.separated(')', () => this.parameter()) : [this.parameter()]
    this.expect('->')
    const body: Statement[] = this.sees('{') ? this.block() : [{ kind: 'return', at, value: this.expression() }]
    return { kind: 'lambda', at, parameters, body }
  }
}
