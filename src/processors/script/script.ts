import { z } from 'zod'
import { compileScript } from '../../languages/painless/compile.js'
import { defineProcessor } from '../../pipeline/processor.js'
import { type Fields, isFields } from '../../record/value.js'
import { ConfigError, under } from '../../support/errors.js'

export const script = defineProcessor({
  name: 'script',
  summary: 'Runs a Painless script, which reads and changes the document through `ctx`.',
  options: z.object({
    source: z.string().optional().describe('The script.'),
    inline: z.string().optional().describe('An older name for `source`.'),
    id: z.string().optional().describe('A script stored in the cluster. It is refused: put its text in `source`.'),
    lang: z.literal('painless', { error: 'only "painless" is supported' }).optional().describe('The language.'),
    params: z
      .custom<Fields>(isFields, 'expected a map')
      .optional()
      .describe('Values that the script reads through `params`.'),
  }),
  create({ source, inline, id, params = {} }, context) {
    if (id !== undefined) throw new ConfigError('stored scripts stay in the cluster; put the text in "source"', ['id'])
    const text = source ?? inline
    if (text === undefined) throw new ConfigError('this key is required; add it', ['source'])
    return under([source === undefined ? 'inline' : 'source'], () => compileScript(text, params, context))
  },
})
