import type { Failure } from '../../record/failure.js'
import type { IngestRecord } from '../../record/record.js'
import { shrunken } from '../../record/shrink.js'
import type { Fields } from '../../record/value.js'
import { generateProgram, type Program } from './generator/program.js'
import type { ScriptContext } from './generator/scope.js'
import { isType } from './library/registry.js'
import { lendingMetadata } from './metadata.js'
import { isOverBudget } from './runtime/budget.js'
import { run } from './runtime/run.js'
import { settle } from './runtime/settle.js'
import { tokenize } from './syntax/lexer.js'
import { Parser } from './syntax/parser.js'
import { Source } from './syntax/source.js'

/** Sixteen times what the engines allow by default. */
const MAX_SOURCE_LENGTH = 2 ** 20

function settling(program: Program): Program {
  return (record) => {
    const result = program(record)
    if (!run.needsSettling || isOverBudget(result)) return result
    const failure = settle(record.doc)
    return isOverBudget(failure) ? failure! : (result ?? failure ?? null)
  }
}

function compile(text: string, params: Fields, isCondition: boolean, context: ScriptContext): Program {
  const source = new Source(text)
  if (text.length > MAX_SOURCE_LENGTH)
    throw source.mistake(0, `longer than ${MAX_SOURCE_LENGTH} characters; split it up`)
  const tokens = tokenize(source)
  const words = tokens.map((token) => token.text)
  if (tokens.length === 1) throw source.mistake(0, 'it is empty; write a script or remove the key')
  try {
    const script = new Parser(source, tokens, isType).script()
    const program = generateProgram(
      script,
      { source, context, isCondition },
      words.includes('params') ? params : undefined,
    )
    return lendingMetadata(isCondition ? program : settling(program), words, params)
  } catch (error) {
    // A chain such as `a + b + …` is flat to the parser, and deep to all that follows it.
    throw error instanceof RangeError ? source.mistake(0, 'an expression is too long; split it up') : error
  }
}

/** Compiles a processor's `if`. It refuses what is not supported with a `ConfigError`. */
export function compileCondition(
  source: string,
  context: ScriptContext,
  params: Fields = {},
): (record: IngestRecord) => boolean | Failure {
  return compile(source, params, true, context) as (record: IngestRecord) => boolean | Failure
}

/** Compiles a script that changes its record. It refuses what is not supported with a `ConfigError`. */
export function compileScript(
  source: string,
  params: Fields,
  context: ScriptContext,
): (record: IngestRecord) => Failure | undefined {
  const program = compile(source, params, false, context)
  return (record) => {
    const failure = program(record) as Failure | null
    if (failure === null) return undefined
    if (isOverBudget(failure)) record.doc = shrunken(record.doc)
    return failure
  }
}
