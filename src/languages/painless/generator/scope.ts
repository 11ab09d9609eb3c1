import type { IngestRecord } from '../../../record/record.js'
import { type Code, joinCode, js, variable } from '../../../support/codegen.js'
import type { ConfigError } from '../../../support/errors.js'
import type { Source } from '../syntax/source.js'
import type { Expression, FunctionDefinition, Parameter, Statement, Type } from '../syntax/tree.js'

/** Generated code, and the type of what it gives. */
export interface Typed {
  readonly code: Code
  readonly type: Type
  /** The engines see a `def` here. The type can speed the code up, but is no reason to refuse the script. */
  readonly isInferred?: boolean
}

/** What a script needs from the pipeline that holds it. */
export interface ScriptContext {
  needsBudget(): void
  /** Compiles a processor, for the methods of `Processors`. */
  nested?(key: string, definition: unknown): (record: IngestRecord) => unknown
}

/** What one script's parts share. The two generators call each other through it. */
export interface Unit {
  readonly source: Source
  readonly context: ScriptContext
  readonly functions: { readonly definition: FunctionDefinition; readonly code: Code }[]
  variableCount: number
  /** Its time is not bounded by the record's size. */
  isUnbounded: boolean
  /** It reads or changes `run` or the budget. A simple condition does not, and is spared setting them up. */
  usesRun: boolean
  expression(node: Expression, scope: Scope): Typed
  /** A function's parameter list and body, as an arrow function. */
  callable(parameters: readonly Parameter[], body: readonly Statement[], returns: Type, outer: Scope): Code
}

/** One generated function. */
interface Frame {
  readonly returns: Type
  readonly temporaries: Code[]
}

export class Scope {
  private readonly variables = new Map<string, Typed>()

  constructor(
    readonly unit: Unit,
    readonly frame: Frame,
    private readonly parent?: Scope,
    readonly isInLoop = false,
  ) {}

  inner(isInLoop = this.isInLoop): Scope {
    return new Scope(this.unit, this.frame, this, isInLoop)
  }

  /** A script's own names never reach the generated code. */
  fresh(): Code {
    return variable(this.unit.variableCount++)
  }

  declare(name: string, type: Type): Code {
    const code = this.fresh()
    this.variables.set(name, { code, type })
    return code
  }

  lookUp(name: string): Typed | undefined {
    return this.variables.get(name) ?? this.parent?.lookUp(name)
  }

  /** Whether the name means one of the outermost scope's variables, `ctx` and `params`, which are always maps. */
  isGiven(name: string): boolean {
    return this.variables.has(name) ? this.parent === undefined : (this.parent?.isGiven(name) ?? false)
  }

  temporary(): Code {
    const code = this.fresh()
    this.frame.temporaries.push(code)
    return code
  }

  /** `t` is for a value that is used before anything else is evaluated. */
  declarations(): Code {
    return js`let ${joinCode([js`t`, ...this.frame.temporaries], ',')};`
  }

  expression(node: Expression): Typed {
    return this.unit.expression(node, this)
  }

  mistake(node: { at: number }, problem: string): ConfigError {
    return this.unit.source.mistake(node.at, problem)
  }
}
