import { compileCondition, compileScript } from '../../../src/languages/painless/compile.js'
import { detachedRecord } from '../../../src/pipeline/detached.js'
import { parseJson } from '../../../src/record/json-reader.js'
import { runProcessors } from '../../support/pipeline.js'

const context = { needsBudget() {} }

export const recordOf = (doc) => detachedRecord(parseJson(typeof doc === 'string' ? doc : JSON.stringify(doc)))
export const condition = (source) => compileCondition(source, context)
export const script = (source, params = {}) => compileScript(source, params, context)
export const runScript = (source, doc = {}, params = {}) => runProcessors([{ script: { source, params } }], doc)
