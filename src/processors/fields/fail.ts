import { z } from 'zod'
import { compileTemplate } from '../../languages/template/template.js'
import { defineProcessor } from '../../pipeline/processor.js'
import { failed } from '../../record/failure.js'
import { under } from '../../support/errors.js'

export const failProcessor = defineProcessor({
  name: 'fail',
  summary: 'Fails the record with a message of your own. Unless a handler takes the failure, it is quarantined.',
  options: z.object({ message: z.string().describe('Why the record failed. It may be a template.') }),
  create(options) {
    const message = under(['message'], () => compileTemplate(options.message))
    return (record) => failed('FailProcessor', message(record))
  },
})
