import { z } from 'zod'
import { flowOptions, highWaterMark } from '../../flow/options.js'
import { parseOptions } from '../../support/parse-options.js'
import { WorkStage, workBudget } from '../work-stage.js'
import { ruleSetOptions } from './options.js'
import { compileRuleSet } from './rules.js'

export const validateStageOptions = z.strictObject({
  ...ruleSetOptions.shape,
  tenant_field: flowOptions.shape.tenant_field,
  budget: workBudget,
  high_water_mark: highWaterMark,
})

/** Quarantines each record that breaks a rule. It can stand anywhere after `parse`. */
export function validate(options: z.input<typeof validateStageOptions>): WorkStage {
  const checked = parseOptions(validateStageOptions, options)
  return new WorkStage('validate', compileRuleSet(checked, checked.tenant_field), checked)
}
