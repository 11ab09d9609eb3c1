import { z } from 'zod'
import type { Step } from '../pipeline/processor.js'
import { Failure, failed } from '../record/failure.js'
import { field } from '../record/field.js'
import type { IngestRecord } from '../record/record.js'
import { typeName, type Value } from '../record/value.js'
import { type Code, generate, js } from '../support/codegen.js'
import { under } from '../support/errors.js'
import { fieldOption } from './field-options.js'

export const sourceField = z.string().describe('The field to read.')
export const targetField = z.string().optional().describe('Where the result goes. By default it replaces `field`.')
export const ignoreMissing = z.boolean().default(false).describe('Do nothing when `field` is missing or null.')

/** The options of a processor that turns one field's value into another. */
export const mappingOptions = { field: sourceField, target_field: targetField, ignore_missing: ignoreMissing }

export function missingField(path: string, value: null | undefined): Failure {
  return failed(
    'MissingField',
    value === null ? `field [${path}] is null` : `field [${path}] not present as part of path [${path}]`,
  )
}

export function wrongType(path: string, value: Value, expected: string): Failure {
  return failed('WrongType', `field [${path}] is a ${typeName(value)}, not a ${expected}`)
}

interface ReadOptions {
  field: string
  ignore_missing?: boolean
}

type Use<T, Result> = (value: T, record: IngestRecord) => Result

/** Generated, since a closure's call sites would be shared by every processor, and V8 could inline none of them. */
function readingStep(options: ReadOptions, useValue: Code): Step {
  const source = fieldOption(options, 'field')
  return generate<Step>(js`function (r) {
    let v = ${source}.get(r)
    if (v === undefined || v === null) return ${options.ignore_missing ? undefined : js`${missingField}(${source.path}, v)`};
    ${useValue}
  }`)
}

/** A step that hands the value of `field` to `use`, unless it is missing or null. */
export function withValue(options: ReadOptions, use: Use<NonNullable<Value>, ReturnType<Step>>): Step {
  return readingStep(options, js`return ${use}(v, r)`)
}

/** As `withValue`, for a field that must be a string. */
export function withString(options: ReadOptions, use: Use<string, ReturnType<Step>>): Step {
  return readingStep(
    options,
    js`return typeof v === 'string' ? ${use}(v, r) : ${wrongType}(${options.field}, v, 'string')`,
  )
}

/** A step that writes `map` of the value of `field` to `target_field`. `quick` is tried first, on text alone. */
export function mapValue(
  options: ReadOptions & { target_field?: string },
  map: Use<NonNullable<Value>, Value | Failure>,
  quick?: (text: string) => Value | undefined,
): Step {
  const target = under(['target_field'], () => field(options.target_field ?? options.field))
  const attempt = quick ? js`(typeof v === 'string' ? ${quick}(v) : undefined) ??` : js``
  return readingStep(options, js`v = ${attempt} ${map}(v, r); return v instanceof ${Failure} ? v : ${target}.set(r, v)`)
}
