import type { z } from 'zod'
import { commonOptions } from '../../src/pipeline/definition.js'
import { catalog } from '../../src/processors/catalog.js'
import { optionRow, optionTable } from './option-table.js'

const INTRODUCTION = `# Processors

<!-- Generated from the processors' declarations. Change those, then run \`npm run docs\`. -->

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

function tableOf({ shape }: z.ZodObject): string {
  return optionTable(Object.entries(shape).map(([name, option]) => optionRow(name, option)))
}

export function processorReference(): string {
  const processors = [...catalog.values()]
  const blocks = [
    INTRODUCTION,
    processors.map(({ name }) => `[${name}](#${name})`).join(' · '),
    '## Options of every processor',
    tableOf(commonOptions),
    PATHS_AND_TEMPLATES,
    ...processors.flatMap(({ name, summary, options }) => [`## ${name}`, summary, tableOf(options)]),
  ]
  return `${blocks.join('\n\n')}\n`
}
