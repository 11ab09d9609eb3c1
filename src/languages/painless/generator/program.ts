import type { Failure } from '../../../record/failure.js'
import type { IngestRecord } from '../../../record/record.js'
import type { Fields } from '../../../record/value.js'
import { generate, joinCode, js } from '../../../support/codegen.js'
import { failureOf } from '../runtime/exceptions.js'
import { Params } from '../runtime/params.js'
import { begin } from '../runtime/run.js'
import type { Script } from '../syntax/tree.js'
import { expression } from './expressions.js'
import { Scope, type Unit } from './scope.js'
import { callable, functionBody } from './statements.js'

/** A condition gives a boolean and a script gives null, unless it fails. */
export type Program = (record: IngestRecord) => boolean | null | Failure

/** `params` is `undefined` where the script never names them. */
export function generateProgram(
  script: Script,
  setting: Pick<Unit, 'source' | 'context'> & { isCondition: boolean },
  params?: Fields,
): Program {
  const { source, context, isCondition } = setting
  const usesRun = !isCondition || params !== undefined
  const unit: Unit = {
    source,
    context,
    functions: [],
    variableCount: 0,
    isUnbounded: false,
    usesRun,
    expression,
    callable,
  }
  // Constants are made now, and the last script to run may have spent the budget.
  begin(undefined, undefined, false)
  const main = new Scope(unit, { returns: isCondition ? 'boolean' : 'void', temporaries: [] })
  for (const definition of script.functions) unit.functions.push({ definition, code: main.fresh() })
  // A function sees neither `ctx` nor `params`, so it is made once and not for each record.
  const functions = unit.functions.map(({ definition: { parameters, body, returns }, code }) => {
    return js`const ${code} = ${callable(parameters, body, returns, new Scope(unit, main.frame))};`
  })
  const held = params && new Params(params)
  const given = js`const ${main.declare('ctx', 'Map')} = r.doc, ${main.declare('params', 'Map')} = ${held}?.value;`
  const body = functionBody(script.body, main)
  const entry = unit.usesRun || unit.isUnbounded ? js`${begin}(r, ${held}, ${isCondition});` : js``
  if (unit.isUnbounded) context.needsBudget()
  return generate<Program>(js`(() => {
    ${joinCode(functions)}
    return (r) => { ${entry} ${given} try { ${body} } catch (e) { return ${failureOf}(e) } }
  })()`)
}
