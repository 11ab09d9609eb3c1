/** Editors show comments, and a schema's descriptions are values. So the library's option types are written from them. */
import { z } from 'zod'
import { clusterOptions } from '../../src/cluster/options.js'
import { fileDeadLetterSettings } from '../../src/dead-letters/file-sink.js'
import { enrichPolicy } from '../../src/enrich/options.js'
import { sourceSettings } from '../../src/flow/options.js'
import { governanceSection } from '../../src/governance/options.js'
import { connectionOptions } from '../../src/kafka/options.js'
import { commonOptions } from '../../src/pipeline/definition.js'
import { catalog } from '../../src/processors/catalog.js'
import { bulkSinkSettings } from '../../src/sinks/bulk/sink.js'
import { fileSinkSettings, stdoutSinkSettings } from '../../src/sinks/file.js'
import { kafkaDeadLetterSettings } from '../../src/sinks/kafka/dead-letters.js'
import { kafkaSinkSettings } from '../../src/sinks/kafka/sink.js'
import { fileSourceSettings } from '../../src/sources/file/file-source.js'
import { stdinSourceOptions } from '../../src/sources/file/options.js'
import { stdinSourceSettings } from '../../src/sources/file/stream-source.js'
import { httpSourceSettings } from '../../src/sources/http/source.js'
import { kafkaSourceSettings } from '../../src/sources/kafka/source.js'
import { objectSourceSettings } from '../../src/sources/objects.js'
import { avroOptions } from '../../src/stages/avro/options.js'
import { ownStageOptions } from '../../src/stages/custom/stage.js'
import { pipelineStageSettings } from '../../src/stages/ingest-pipeline.js'
import { parseStageOptions } from '../../src/stages/parse.js'
import { validateStageOptions } from '../../src/stages/validate/stage.js'

type Schema = z.core.JSONSchema.JSONSchema

const HEADER = `// Generated from the options' declarations. Change those, then run \`npm run docs\`.
// biome-ignore-all format: generated`

const FUNCTIONS: Record<string, z.ZodType> = {
  fileSource: fileSourceSettings,
  stdinSource: stdinSourceSettings,
  kafkaSource: kafkaSourceSettings,
  // Only the command has pipeline files and tables to give to `_simulate`.
  httpSource: httpSourceSettings.omit({ resources: true }),
  objectSource: objectSourceSettings,
  parse: parseStageOptions,
  validate: validateStageOptions,
  customStage: ownStageOptions,
  ingestPipeline: pipelineStageSettings,
  bulkSink: bulkSinkSettings,
  kafkaSink: kafkaSinkSettings,
  fileSink: fileSinkSettings,
  stdoutSink: stdoutSinkSettings,
  fileDeadLetters: fileDeadLetterSettings,
  kafkaDeadLetters: kafkaDeadLetterSettings,
  protectionOf: governanceSection,
  everyProcessor: commonOptions,
}

/** Options that several functions have are written once, under these names. A group comes after any that is nested in it. */
const SHARED: Record<string, z.ZodType> = {
  SourceOptions: sourceSettings,
  FramingOptions: stdinSourceOptions,
  KafkaConnection: connectionOptions,
  ClusterOptions: clusterOptions,
  AvroOptions: avroOptions,
  EnrichPolicy: enrichPolicy,
  // `field`, `target_field` and `ignore_missing`, which are all that `trim` takes.
  FieldOptions: catalog.get('trim')!.options,
}

/** The options that take objects and functions, which JSON Schema cannot describe. */
const LIVE_OPTIONS: Record<string, { type: string; description?: string }> = {
  log: { type: 'Logger' },
  protection: { type: 'Protection', description: 'Redaction and encryption, from `protectionOf`.' },
  processors: { type: 'Processor[]' },
  run: { type: 'StageFunction' },
  healthy: { type: "(context: Pick<StageContext, 'signal' | 'options'>) => unknown" },
}

const IMPORTS = `import type { Protection } from '../governance/protection.js'
import type { Processor } from '../pipeline/processor.js'
import type { StageContext, StageFunction } from '../stages/custom/call.js'
import type { Logger } from '../support/log.js'`

function functionName(processor: string): string {
  // It would clash with `stream.pipeline`.
  if (processor === 'pipeline') return 'callPipeline'
  return processor.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase())
}

function comment(text: string): string {
  return `/** ${text.replaceAll('*/', '*\\/')} */`
}

function choicesOf(schema: Schema): string[] {
  const values = schema.enum ?? (schema.const === undefined ? undefined : [schema.const])
  if (values !== undefined) return values.map((value) => JSON.stringify(value))
  const variants = schema.anyOf ?? schema.oneOf
  if (variants !== undefined) return variants.flatMap((variant) => choicesOf(variant))
  return [schema.type].flat().map((type) => {
    if (type === 'integer') return 'number'
    if (type === 'array') return `${grouped(typeOf((schema.items ?? {}) as Schema))}[]`
    return type === 'object' ? objectType(schema) : (type ?? 'unknown')
  })
}

function typeOf(schema: Schema): string {
  return [...new Set(choicesOf(schema))].join(' | ')
}

function grouped(type: string): string {
  return /^\w+$/.test(type) ? type : `(${type})`
}

/** Each option's declaration, with its comment. */
function membersOf({ properties = {}, required = [] }: Schema): string[] {
  return (Object.entries(properties) as [string, Schema][]).map(([key, option]) => {
    const live = LIVE_OPTIONS[key]
    const type = live === undefined ? typeOf(option) : grouped(live.type)
    const hasDefault = option.default !== undefined && typeof option.default !== 'object'
    const notes = [
      option.description ?? live?.description,
      hasDefault && `Default: \`${JSON.stringify(option.default)}\`.`,
    ]
    const note = notes.filter(Boolean).join(' ')
    const member = required.includes(key)
      ? `${key}: ${type}`
      : `${key}?: ${type === 'unknown' ? type : `${type} | undefined`}`
    return note === '' ? member : `${comment(note)}\n${member}`
  })
}

function block(members: readonly string[]): string {
  return `{\n${members.join('\n').replace(/^/gm, '  ')}\n}`
}

/** A shared group stands in for its members only where all of them are the same, comments included. */
function withGroups(members: readonly string[]): string {
  const parts: string[] = []
  let own = members
  for (const [name, group] of sharedMembers) {
    if (!group.every((member) => own.includes(member))) continue
    parts.push(name)
    own = own.filter((member) => !group.includes(member))
  }
  return [...parts, ...(own.length === 0 ? [] : [block(own)])].join(' & ')
}

function objectType(schema: Schema): string {
  const members = membersOf(schema)
  if (members.length > 0) return withGroups(members)
  return typeof schema.additionalProperties === 'object'
    ? `Record<string, ${typeOf(schema.additionalProperties)}>`
    : 'object'
}

function jsonSchemaOf(options: z.ZodType): Schema {
  return z.toJSONSchema(options, {
    io: 'input',
    unrepresentable: 'any',
    // zod leaves out the default of an option that it transforms.
    override({ zodSchema, jsonSchema }): void {
      if (zodSchema instanceof z.ZodDefault) jsonSchema.default = zodSchema.def.defaultValue
    },
  })
}

const sharedMembers = new Map<string, string[]>()
for (const [name, options] of Object.entries(SHARED)) sharedMembers.set(name, membersOf(jsonSchemaOf(options)))

export function libraryOptions(): string {
  const processors = [...catalog.values()].map(({ name, options }) => [functionName(name), options] as const)
  const members = [...Object.entries(FUNCTIONS), ...processors].map(
    ([name, options]) => `${name}: ${typeOf(jsonSchemaOf(options))}`,
  )
  const shared = Array.from(sharedMembers, ([name, group]) => `type ${name} = ${block(group)}\n\n`)
  const about = comment("Each function's options, by its name: `Options['bulkSink']`.")
  return `${HEADER}\n${IMPORTS}\n\n${shared.join('')}${about}\nexport interface Options ${block(members)}\n`
}

export function libraryProcessors(): string {
  const stages = [...catalog.values()].map(({ name, summary }) => {
    const exported = functionName(name)
    return `${comment(summary)}\nexport const ${exported}: ProcessorStage<Options['${exported}']> = builtInStage('${name}')\n`
  })
  const imports =
    "import type { Options } from './options.js'\nimport { builtInStage, type ProcessorStage } from './stages.js'"
  return `${HEADER}\n${imports}\n\n${stages.join('')}`
}
