import { dirname, resolve } from 'node:path'
import type { z } from 'zod'
import { SourceDocument } from '../../documents/document.js'
import type { Work } from '../../pipeline/work.js'
import { invalid, quoted } from '../../record/failure.js'
import { Identity } from '../../record/identity.js'
import { plainCopy } from '../../record/plain.js'
import type { IngestRecord } from '../../record/record.js'
import { isFields } from '../../record/value.js'
import { ConfigError, under } from '../../support/errors.js'
import { memoize } from '../../support/memoize.js'
import { withPathBase } from '../../support/options.js'
import { parseOptions } from '../../support/parse-options.js'
import { addressCheck, type Check, requiredCheck, sizeCheck, timestampCheck } from './checks.js'
import { compileSchema } from './json-schema.js'
import { type RuleOptions, type RuleSetOptions, ruleOptions, type validateOptions } from './options.js'
import { TimestampReader } from './timestamps.js'

type FieldList = 'required' | 'ip_addresses' | 'timestamps'

/** Compiles the common rules and each partner's, which share their schemas. */
class RuleCompiler {
  /** A schema's regexes, and its `uniqueItems`, can take far longer than a record's size suggests. */
  usesSchema = false
  private readonly schemaAt = memoize(compileSchema, 1024, 4096)

  constructor(private readonly common: RuleOptions) {}

  /** A partner's fields and schema add to the common ones, and its other settings replace them. */
  checks(own: RuleOptions = {}): Check[] {
    const { common } = this
    const settings = { ...common, ...own }
    const timestamps = new TimestampReader(settings)
    const each = (key: FieldList, check: (path: string) => Check): Check[] =>
      under([key], () => [...new Set([...(common[key] ?? []), ...(own[key] ?? [])])].map(check))
    const schemas = [common.schema, own.schema].filter((path) => path !== undefined).map((path) => resolve(path))
    this.usesSchema ||= schemas.length > 0
    return [
      ...(settings.max_size === undefined ? [] : [sizeCheck(settings.max_size)]),
      ...each('required', requiredCheck),
      ...each('ip_addresses', addressCheck),
      // Before the schema, so that its `date-time` holds for every partner.
      ...each('timestamps', (path) => timestampCheck(path, timestamps)),
      ...schemas.map(this.schemaAt).map(
        (validate): Check =>
          (record) =>
            validate(record.doc),
      ),
    ]
  }

  partners(path: string): Map<string, Check[]> {
    const document = SourceDocument.read(resolve(path))
    const listed = plainCopy(document.value ?? {})
    if (!isFields(listed))
      throw document.explain(new ConfigError("expected each partner's name as a key, with its rules under it"))
    const compile = (given: unknown): Check[] => {
      const own = withPathBase(
        (file) => resolve(dirname(document.path), file),
        () => parseOptions(ruleOptions, given ?? {}),
      )
      refuseIdleSettings({ timestamps: this.common.timestamps, ...own })
      return this.checks(own)
    }
    return new Map(Object.entries(listed).map(([name, own]) => [name, document.locate(() => compile(own), [name])]))
  }
}

function refuseIdleSettings(rules: RuleOptions): void {
  const idle = (['formats', 'timezone', 'locale'] as const).find((key) => rules[key] !== undefined)
  if (idle !== undefined && rules.timestamps === undefined)
    throw new ConfigError('this applies to no field; name the fields in timestamps', [idle])
}

function chooser(
  options: RuleSetOptions,
  compiler: RuleCompiler,
  tenantField?: string,
): (record: IngestRecord) => Check[] {
  const common = compiler.checks()
  if (options.partners === undefined) {
    refuseIdleSettings(options)
    if (options.unknown_partners === 'allow') return () => common
    throw new ConfigError('there is no list of partners; add partners', ['unknown_partners'])
  }
  if (tenantField === undefined)
    throw new ConfigError('partner rules need the field that names the partner; set tenant_field', ['partners'])
  const identity = new Identity([], tenantField)
  const partners = compiler.partners(options.partners)
  const refuse: Check = (record) =>
    invalid('UnknownPartner', `${tenantField} ${quoted(identity.tenantOf(record) ?? '')} is not in the partners file`)
  const unknown = options.unknown_partners === 'allow' ? common : [refuse]
  return (record) => partners.get(identity.tenantOf(record) ?? '') ?? unknown
}

export function compileRuleSet(options: RuleSetOptions, tenantField: string | undefined): Work {
  const compiler = new RuleCompiler(options)
  const checksFor = chooser(options, compiler, tenantField)
  const run: Check = (record) => {
    // A delete has no document, and a rescued record is bound for quarantine already.
    if (record.action === 'delete' || record.rescued !== undefined) return undefined
    for (const check of checksFor(record)) {
      const failure = check(record)
      if (failure === undefined) continue
      failure.stage = 'validate'
      return failure
    }
    return undefined
  }
  return { run, needsBudget: compiler.usesSchema }
}

/** The rules to run before the pipeline, and those to run after it. */
export function compileRules(
  { after, ...before }: z.output<typeof validateOptions>,
  tenantField: string | undefined,
): { before?: Work; after?: Work } {
  return {
    before: compileRuleSet(before, tenantField),
    after: after && under(['after'], () => compileRuleSet(after, tenantField)),
  }
}
