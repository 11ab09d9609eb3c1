import { z } from 'zod'
import { configSchema } from '../../src/config/schema.js'
import { optionRow, optionTable } from './option-table.js'

const INTRODUCTION = `# Configuration

<!-- Generated from the options' declarations. Change those, then run \`npm run docs\`. -->

Commands read \`lazaret.yaml\`, or the file that \`--config\` names. \`lazaret validate\` checks it and names the file, line
and fix of a mistake.

\`\`\`yaml
# yaml-language-server: $schema=node_modules/lazaret/lazaret.schema.json
source:
  type: file
  path: /var/log/app/*.log
  follow: true
id_field: event_id
sink:
  type: elasticsearch
  url: \${CLUSTER_URL:-http://127.0.0.1:9200}
  index: telemetry
\`\`\`

| Rule | Detail |
|---|---|
| Files | A config, pipeline or fixtures file is UTF-8, of up to 64 MB. YAML tags are refused. Quote a value that begins with \`{{\`, \`%\`, \`*\` or \`!\`. |
| Paths | Relative to the config file. \`~/\` is the home folder. |
| Environment | \`\${NAME}\` or \`\${NAME:-default}\` in any value. An unset variable is an error, and so is any other form. \`$\${\` gives a literal \`\${\`. |
| Unknown keys | Errors. A key with no value counts as absent. |
| Durations | \`100ms\`, \`30s\`, \`5m\`, \`2h\`, \`30d\`. A bare number is milliseconds. |
| Sizes | \`512kb\`, \`5mb\`, \`1gb\`, in powers of 1024. A bare number is bytes. |
| Editors | The first line of the example gives completion in any editor that uses the YAML language server. |

\`id_field\` and \`tenant_field\` are read after the pipeline, or at the point of failure, so a dissected field serves. They
can also be \`_kafka.key\` or \`_kafka.headers.NAME\`. A list in \`id_field\` joins its values with colons. A record that lacks
any of them gets an id derived from its source.`

/** The schema inside wrappers such as `optional`, lists and maps, with what those add to a key's path. */
function inner(schema: z.ZodType): { schema: z.ZodType; suffix: string } {
  const within = (child: unknown, suffix = ''): ReturnType<typeof inner> => {
    const found = inner(child as z.ZodType)
    return { schema: found.schema, suffix: suffix + found.suffix }
  }
  if (schema instanceof z.ZodArray) return within(schema.element, '[]')
  if (schema instanceof z.ZodRecord) return within(schema.valueType, '.NAME')
  if (schema instanceof z.ZodPipe) return within(schema.in instanceof z.ZodTransform ? schema.out : schema.in)
  if (schema instanceof z.ZodUnion && !(schema instanceof z.ZodDiscriminatedUnion)) {
    return (
      schema.options.map((option) => within(option)).find((found) => found.schema instanceof z.ZodObject) ?? {
        schema,
        suffix: '',
      }
    )
  }
  return 'innerType' in schema.def ? within(schema.def.innerType) : { schema, suffix: '' }
}

const MAX_LEVELS = 3

function rowsOf({ shape }: z.ZodObject, prefix = '', level = 1): string[] {
  return Object.entries<z.ZodType>(shape).flatMap(([name, option]) => {
    if (name === 'type' && option.description === undefined) return []
    const { schema, suffix } = inner(option)
    const children =
      schema instanceof z.ZodObject && level < MAX_LEVELS ? rowsOf(schema, `${prefix}${name}${suffix}.`, level + 1) : []
    return [optionRow(prefix + name, option), ...children]
  })
}

function sectionsOf(name: string, option: z.ZodType): string[] {
  const { schema, suffix } = inner(option)
  if (schema instanceof z.ZodObject) return [`## ${name}${suffix}`, optionTable(rowsOf(schema))]
  if (!(schema instanceof z.ZodDiscriminatedUnion)) return []
  return (schema.options as z.ZodObject[]).flatMap((variant) => {
    const types = [...variant.shape.type._zod.values].join(' or ')
    return [`## ${name}: ${types}`, optionTable(rowsOf(variant))]
  })
}

export function configurationReference(): string {
  const keys = Object.entries<z.ZodType>(configSchema.shape)
  const blocks = [
    INTRODUCTION,
    '## Top-level keys',
    optionTable(keys.map(([name, option]) => optionRow(name, option))),
    ...keys.flatMap(([name, option]) => sectionsOf(name, option)),
  ]
  return `${blocks.join('\n\n')}\n`
}

/** An editor sees the file before variables are read and before short forms, such as `owner: NAME`, are expanded. */
function allowShorthand({
  zodSchema,
  jsonSchema,
}: {
  zodSchema: unknown
  jsonSchema: z.core.JSONSchema.BaseSchema
}): void {
  const { type, pattern } = jsonSchema
  const variable = String.raw`\$\{`
  const hasShortForm = zodSchema instanceof z.ZodPipe && zodSchema.in instanceof z.ZodTransform
  if (pattern !== undefined && !pattern.includes(variable)) jsonSchema.pattern = `${variable}|${pattern}`
  else if (type === 'boolean' || type === 'integer')
    Object.assign(jsonSchema, { type: [type, 'string'], pattern: variable })
  else if (hasShortForm && (type === 'object' || type === 'array'))
    Object.assign(jsonSchema, { type: [type, 'string'] })
}

export function configJsonSchema(): string {
  const schema = z.toJSONSchema(configSchema, {
    io: 'input',
    unrepresentable: 'any',
    target: 'draft-7',
    override: allowShorthand,
  })
  return `${JSON.stringify({ title: 'lazaret configuration', ...schema }, null, 2)}\n`
}
