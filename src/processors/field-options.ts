import { compileFieldTemplate, type FieldTemplate } from '../languages/template/field-template.js'
import { type Field, field } from '../record/field.js'
import { under } from '../support/errors.js'

/** The option `key`, as a field path. */
export function fieldOption<Key extends string>(options: NoInfer<Record<Key, string>>, key: Key): Field {
  return under([key], () => field(options[key]))
}

/** The option `key`, as a field path that may hold a template. */
export function templatedFieldOption<Key extends string>(
  options: NoInfer<Record<Key, string>>,
  key: Key,
): FieldTemplate {
  return under([key], () => compileFieldTemplate(options[key]))
}
