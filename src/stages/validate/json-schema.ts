import { existsSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import type { Ajv, AnySchemaObject, ErrorObject, Options, ValidateFunction } from 'ajv'
import { SourceDocument } from '../../documents/document.js'
import { type Failure, invalid, quoted } from '../../record/failure.js'
import { plainCopy } from '../../record/plain.js'
import { type Fields, isFields } from '../../record/value.js'
import { ConfigError, messageOf } from '../../support/errors.js'
import { lazyPackage } from '../../support/lazy.js'

type AjvModule = { default: new (options: Options) => Ajv }

const draft7 = lazyPackage<AjvModule>('ajv')
const DRAFTS = new Map([
  ['draft-06', draft7],
  ['draft-07', draft7],
  ['2019-09', lazyPackage<AjvModule>('ajv/dist/2019.js')],
  ['2020-12', lazyPackage<AjvModule>('ajv/dist/2020.js')],
])
const addFormats = lazyPackage<(ajv: Ajv) => void>('ajv-formats')

/** Schemas written for other validators hold escapes such as `\-`, which Unicode mode refuses. */
function pattern(source: string, flags: string): RegExp {
  try {
    return new RegExp(source, flags)
  } catch {
    return new RegExp(source)
  }
}

/** In binary, 19.99 is no multiple of 0.01. */
function isMultiple(step: number, value: number): boolean {
  if (Number.isInteger(step)) return value % step === 0
  const times = value / step
  return Math.abs(times - Math.round(times)) <= Math.abs(times) * 2 * Number.EPSILON
}

function validatorFor(document: SourceDocument): Ajv {
  const named = isFields(document.value) ? document.value.$schema : undefined
  const draft = DRAFTS.get(typeof named === 'string' ? (/draft-\d\d|\d{4}-\d\d/.exec(named)?.[0] ?? '') : 'draft-07')
  if (draft === undefined)
    throw document.explain(new ConfigError('this draft is not supported; use 6, 7, 2019-09 or 2020-12', ['$schema']))
  const regExp = Object.assign(pattern, { code: 'pattern' })
  const ajv = new (draft().default)({ strict: false, logger: false, ownProperties: true, code: { regExp } })
  addFormats()(ajv)
  return ajv.removeKeyword('multipleOf').addKeyword({
    keyword: 'multipleOf',
    type: 'number',
    validate: isMultiple,
    errors: false,
    error: { message: ({ schema }) => `must be a multiple of ${schema}` },
  })
}

function addSchema(ajv: Ajv, document: SourceDocument, address: string): void {
  document.locate(() => {
    if (!isFields(document.value)) throw new ConfigError('expected a JSON Schema, such as { "type": "object" }')
    const { $schema, ...schema } = plainCopy(document.value, Number) as AnySchemaObject
    if (schema.$async) throw new ConfigError('a schema cannot be asynchronous; remove this key', ['$async'])
    if (!ajv.validateSchema(schema)) {
      const { instancePath, message, params } = ajv.errors![0]!
      const choices = params.allowedValues === undefined ? '' : `: ${params.allowedValues.join(', ')}`
      throw new ConfigError(`${message}${choices}`, instancePath.split('/').slice(1))
    }
    try {
      ajv.addSchema(schema, address)
    } catch (error) {
      throw new ConfigError(messageOf(error))
    }
  })
}

/** A `$ref` to another schema is read from a file, and never fetched. */
function compile(document: SourceDocument): ValidateFunction {
  const ajv = validatorFor(document)
  const address = pathToFileURL(document.path).href
  addSchema(ajv, document, address)
  for (const added = new Set([address]); ; ) {
    try {
      return ajv.getSchema(address)!
    } catch (error) {
      const { missingSchema: missing } = error as { missingSchema?: string }
      if (!missing || added.has(missing)) throw document.explain(new ConfigError(messageOf(error)))
      const path = missing.startsWith('file:')
        ? fileURLToPath(missing)
        : join(dirname(document.path), basename(missing))
      if (!existsSync(path) || path === document.path)
        throw document.explain(new ConfigError(`${messageOf(error)}; save that schema in a file beside this one`))
      added.add(missing)
      addSchema(ajv, SourceDocument.read(path), missing)
    }
  }
}

function violation({ instancePath, schemaPath, message, params }: ErrorObject): Failure {
  const extra: string | undefined = params.additionalProperty ?? params.unevaluatedProperty
  const place = instancePath === '' ? 'the record' : quoted(instancePath.slice(1).replaceAll('/', '.'))
  return invalid('SchemaViolation', `${place} ${message}${extra ? ` such as ${quoted(extra)}` : ''} (${schemaPath})`)
}

export function compileSchema(path: string): (doc: Fields) => Failure | undefined {
  const validate = compile(SourceDocument.read(path))
  return (doc) => (validate(plainCopy(doc, Number)) ? undefined : violation(validate.errors!.at(-1)!))
}
