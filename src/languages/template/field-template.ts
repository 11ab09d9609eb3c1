import { Failure, failed, quoted } from '../../record/failure.js'
import { dynamicField, type Field, field } from '../../record/field.js'
import type { IngestRecord } from '../../record/record.js'
import { type Code, js } from '../../support/codegen.js'
import { compileTemplate, isTemplate } from './template.js'

export interface FieldTemplate {
  (record: IngestRecord): Field | Failure
  /** The field, where it is the same for every record. */
  readonly constant: Field | undefined
}

/** The field that a path taken from a record leads to. */
export function fieldAt(path: string): Field | Failure {
  return dynamicField(path) ?? failed('InvalidPath', `path ${quoted(path)} is not valid`)
}

/** Compiles a field path that may hold a template. */
export function compileFieldTemplate(text: string): FieldTemplate {
  if (!isTemplate(text)) {
    const constant = field(text)
    return Object.assign(() => constant, { constant })
  }
  const path = compileTemplate(text)
  return Object.assign((record: IngestRecord) => fieldAt(path(record)), { constant: undefined })
}

/** Declares `name` as the field for the record `r`. A path that is not valid returns its failure, unless `ignored`. */
export function fieldCode(name: Code, template: FieldTemplate, ignored = false): Code {
  if (template.constant !== undefined) return js`const ${name} = ${template.constant};`
  return js`const ${name} = ${template}(r); if (${name} instanceof ${Failure}) return ${ignored ? undefined : name};`
}
