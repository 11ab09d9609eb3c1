import { z } from 'zod'
import { compileFieldTemplate } from '../../languages/template/field-template.js'
import { compileTemplate } from '../../languages/template/template.js'
import { defineProcessor, type Step } from '../../pipeline/processor.js'
import { Failure, failed } from '../../record/failure.js'
import type { Field } from '../../record/field.js'
import type { IngestRecord } from '../../record/record.js'
import { type Fields, getKey, isFields, keysOf, removeKey } from '../../record/value.js'
import { generate, joinCode, js } from '../../support/codegen.js'
import { under } from '../../support/errors.js'
import { absentField, dottedKeyFailure, exactlyOne, stringList } from './options.js'
import { isWithin } from './paths.js'

const PERMANENT = new Set(['_index', '_version', '_version_type'])

function removeField(target: Field | Failure, record: IngestRecord, ignoreMissing: boolean): Failure | undefined {
  if (target instanceof Failure) return ignoreMissing ? undefined : target
  if (PERMANENT.has(target.path) && target.get(record) !== undefined)
    return failed('InvalidPath', `cannot remove metadata field [${target.path}]`)
  return target.remove(record) || ignoreMissing ? undefined : absentField(target.path)
}

function removing(paths: readonly string[], ignoreMissing: boolean): Step {
  const removals = paths.map(compileFieldTemplate).map((target) => {
    const { constant } = target
    const careful = js`(f = ${removeField}(${target}(r), r, ${ignoreMissing})) !== undefined`
    if (constant === undefined || PERMANENT.has(constant.path)) return js`if (${careful}) return f;`
    return js`if (!${constant}.remove(r) && ${!ignoreMissing} && ${careful}) return f;`
  })
  return generate<Step>(js`function (r) { let f; ${joinCode(removals)} }`)
}

function leadsToKept(path: string, kept: readonly string[]): boolean {
  return kept.some((name) => isWithin(name, path))
}

function prune(fields: Fields, prefix: string, kept: readonly string[]): void {
  for (const key of keysOf(fields)) {
    const path = prefix + key
    if (kept.some((name) => isWithin(path, name))) continue
    const child = getKey(fields, key)
    if (!leadsToKept(path, kept)) removeKey(fields, key)
    else for (const item of Array.isArray(child) ? child : [child]) if (isFields(item)) prune(item, `${path}.`, kept)
  }
}

function keeping(paths: readonly string[], keysArePaths: boolean): Step {
  const templates = paths.map((path) => compileTemplate(path))
  return (record) => {
    const kept = templates.map((template) => template(record)).filter((path) => path !== '')
    if (kept.length === 0) return undefined
    const failure = keysArePaths
      ? dottedKeyFailure(keysOf(record.doc).filter((key) => !leadsToKept(key, kept)))
      : undefined
    if (failure === undefined) prune(record.doc, '', kept)
    return failure
  }
}

export const removeProcessor = defineProcessor({
  name: 'remove',
  summary: 'Removes the named fields, or all but the named fields.',
  options: z.object({
    field: stringList.optional().describe('The field or fields to remove. Each may be a template.'),
    keep: stringList.optional().describe('The field or fields to keep. All others are removed.'),
    exclude_field: stringList.optional().describe("OpenSearch's name for `keep`."),
    ignore_missing: z.boolean().default(false).describe('Go on when a field to remove is missing.'),
  }),
  create(options) {
    const key = exactlyOne(options, ['field', 'keep', 'exclude_field'])
    const paths = options[key]!
    return under([key], () =>
      key === 'field' ? removing(paths, options.ignore_missing) : keeping(paths, key === 'exclude_field'),
    )
  },
})
