/** A primitive, `def` or class name, with `[]` for each array dimension. */
export type Type = string

export interface Parameter {
  readonly type: Type
  readonly name: string
}

/** `at` is the offset in the source. */
type Nodes<Shapes> = { [Kind in keyof Shapes]: Readonly<{ kind: Kind; at: number } & Shapes[Kind]> }

interface ExpressionShapes {
  constant: { value: string | boolean | null }
  number: { text: string; isNegative: boolean }
  regex: { pattern: string; flags: string }
  variable: { name: string }
  list: { items: Expression[] }
  map: { entries: [key: Expression, value: Expression][] }
  member: { target: Expression; name: string; isNullSafe: boolean }
  index: { target: Expression; key: Expression }
  call: { target: Expression; name: string; args: Expression[]; isNullSafe: boolean }
  functionCall: { name: string; args: Expression[] }
  staticField: { type: Type; name: string }
  /** A constructor is the static method `new`. */
  staticCall: { type: Type; name: string; args: Expression[] }
  sizedArray: { type: Type; sizes: Expression[] }
  filledArray: { type: Type; items: Expression[] }
  unary: { operator: string; operand: Expression }
  binary: { operator: string; left: Expression; right: Expression }
  logical: { operator: '&&' | '||'; operands: Expression[] }
  instanceof: { operand: Expression; type: Type }
  cast: { type: Type; operand: Expression }
  conditional: { test: Expression; whenTrue: Expression; whenFalse: Expression }
  elvis: { left: Expression; right: Expression }
  /** `operator` is set for a compound assignment, which is also what `++` and `--` become. */
  assignment: { target: Expression; operator: string | undefined; value: Expression; yieldsOld: boolean }
  lambda: { parameters: Parameter[]; body: Statement[] }
  /** `owner` is a class, a variable or `this`. */
  reference: { owner: string; name: string }
}

export type ExpressionOf = Nodes<ExpressionShapes>
export type Expression = ExpressionOf[keyof ExpressionShapes]

interface StatementShapes {
  expression: { expression: Expression }
  declaration: { type: Type; variables: { name: string; value: Expression | undefined }[] }
  if: { branches: { test: Expression; body: Statement[] }[]; otherwise: Statement[] }
  loop: { start?: Statement; test?: Expression; step?: Expression; body: Statement[] }
  do: { body: Statement[]; test: Expression }
  each: { variable: Parameter; source: Expression; body: Statement[] }
  break: object
  continue: object
  return: { value: Expression | undefined }
  throw: { value: Expression }
  try: { body: Statement[]; handlers: { variable: Parameter; body: Statement[] }[] }
}

export type StatementOf = Nodes<StatementShapes>
export type Statement = StatementOf[keyof StatementShapes]

export interface FunctionDefinition {
  readonly at: number
  readonly name: string
  readonly returns: Type
  readonly parameters: Parameter[]
  readonly body: Statement[]
}

export interface Script {
  readonly functions: FunctionDefinition[]
  readonly body: Statement[]
}
