import { z } from 'zod'
import { flowOptions, highWaterMark } from '../../flow/options.js'
import { duration, parseOptions } from '../../support/options.js'
import { WorkStage } from '../work-stage.js'
import { ruleSetOptions } from './options.js'
import { compileRuleSet } from './rules.js'

const stageOptions = z.strictObject({
  ...ruleSetOptions.shape,
  tenant_field: flowOptions.shape.tenant_field,
  budget: duration.optional(),
  high_water_mark: highWaterMark,
})

export type ValidateOptions = z.input<typeof stageOptions>

/** Quarantines each record that breaks a rule. It can stand anywhere after `parse`. */
export function validate(options: ValidateOptions): WorkStage {
  const checked = parseOptions(stageOptions, options)
  return new WorkStage('validate', compileRuleSet(checked, checked.tenant_field), checked)
}
