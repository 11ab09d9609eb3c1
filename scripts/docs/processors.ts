import { writeFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { z } from 'zod'
import { commonOptions } from '../../src/pipeline/compile.js'
import { catalog } from '../../src/processors/catalog.js'

type Schema = z.core.JSONSchema.JSONSchema

export const REFERENCE_PATH = fileURLToPath(new URL('../../docs/processors.md', import.meta.url))

const INTRODUCTION = `# Processors

<!-- Generated from the processors' declarations. Change those, then run \`npx tsx scripts/docs/processors.ts\`. -->

A pipeline is an Elasticsearch or OpenSearch ingest pipeline definition, in JSON or YAML. Where the engines name an option
differently, both names work. A processor or option that is not listed here is refused when the pipeline loads.`

const PATHS_AND_TEMPLATES = `## Field paths

| Path | Leads to |
|---|---|
| \`user.name\` | A nested field. A key that holds a dot needs \`dot_expander\` first. |
| \`tags.0\` | An item of a list. |
| \`_index\`, \`_id\`, \`_routing\`, \`_version\`, \`_version_type\` | Where and how the document is written. |
| \`_ingest.timestamp\` | When the record was first read. A replay keeps that time. |
| \`_ingest.pipeline\` | The name of the running pipeline. |
| \`_ingest.on_failure_message\` | The failure, inside \`on_failure\`. Beside it are \`on_failure_processor_type\`, \`on_failure_processor_tag\` and \`on_failure_pipeline\`. |

## Templates

| Template | Gives |
|---|---|
| \`{{{user.name}}}\` | The value as text, or nothing where it is missing or null. |
| \`{{user.name}}\` | The same, escaped as inside a JSON string: a backslash becomes two. |
| \`{{#tags}}<{{.}}>{{/tags}}\` | The body for each item of a list, or once for any value but null, \`false\` and \`""\`. |
| \`{{^tags}}none{{/tags}}\` | The body where the section above gives nothing. |
| \`{{#toJson}}user{{/toJson}}\` | A map or list as JSON. |
| \`{{#join}}tags{{/join}}\` | A list's items with commas between. \`{{#join delimiter=';'}}tags{{/join delimiter=';'}}\` sets the separator. |
| \`{{#url}}{{{query}}}{{/url}}\` | The body, URL-encoded. |`

function code(value: unknown): string {
  return `\`${typeof value === 'string' && /^\S+$/.test(value) ? value : JSON.stringify(value)}\``
}

function typeOf(schema: Schema): string {
  const values = schema.enum ?? (schema.const === undefined ? undefined : [schema.const])
  if (values !== undefined) return values.map(code).join(', ')
  if (schema.anyOf !== undefined) return [...new Set(schema.anyOf.map(typeOf))].join(' or ')
  if (schema.type !== 'array') return [schema.type ?? 'any'].flat().join(' or ').replace('object', 'map')
  const item = typeOf((schema.items ?? {}) as Schema)
  return item === 'any' ? 'list' : `list of ${/^\w+$/.test(item) ? `${item}s` : item}`
}

function optionRow(name: string, option: z.ZodType): string {
  const schema = z.toJSONSchema(option, { io: 'input', unrepresentable: 'any' })
  const description = option.description ?? schema.description
  if (description === undefined) throw new Error(`the option "${name}" needs a .describe()`)
  const omitted = option.safeParse(undefined)
  const given = schema.default ?? omitted.data
  const fallback = !omitted.success ? 'required' : given === undefined ? '' : code(given)
  return `| ${[code(name), typeOf(schema), fallback, description].map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`
}

function optionTable({ shape }: z.ZodObject): string {
  const rows = Object.entries(shape).map(([name, option]) => optionRow(name, option))
  if (rows.length === 0) return 'It has no options of its own.'
  return ['| Option | Type | Default | Meaning |', '|---|---|---|---|', ...rows].join('\n')
}

export function processorReference(): string {
  const processors = [...catalog.values()]
  const blocks = [
    INTRODUCTION,
    processors.map(({ name }) => `[${name}](#${name})`).join(' · '),
    '## Options of every processor',
    optionTable(commonOptions),
    PATHS_AND_TEMPLATES,
    ...processors.flatMap(({ name, summary, options }) => [`## ${name}`, summary, optionTable(options)]),
  ]
  return `${blocks.join('\n\n')}\n`
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(REFERENCE_PATH, processorReference())
