import { z } from 'zod'

type Schema = z.core.JSONSchema.JSONSchema

function code(value: unknown): string {
  return `\`${typeof value === 'string' && /^\S+$/.test(value) ? value : JSON.stringify(value)}\``
}

function typeOf(schema: Schema): string {
  if (schema.title !== undefined) return schema.title
  const values = schema.enum ?? (schema.const === undefined ? undefined : [schema.const])
  if (values !== undefined) return values.map(code).join(', ')
  if ((schema.anyOf ?? schema.oneOf) !== undefined)
    return [...new Set((schema.anyOf ?? schema.oneOf)!.map(typeOf))].join(' or ')
  if (schema.type !== 'array') return [schema.type ?? 'any'].flat().join(' or ').replace('object', 'map')
  const item = typeOf((schema.items ?? {}) as Schema)
  return item === 'any' ? 'list' : `list of ${/^\w+$/.test(item) ? `${item}s` : item}`
}

export function optionRow(name: string, option: z.ZodType): string {
  const schema = z.toJSONSchema(option, { io: 'input', unrepresentable: 'any' })
  const description = option.description ?? schema.description
  if (description === undefined) throw new Error(`the option "${name}" needs a .describe()`)
  const omitted = option.safeParse(undefined)
  const given = schema.default ?? omitted.data
  const isSection =
    schema.properties !== undefined || (typeof given === 'object' && Object.keys(given ?? {}).length === 0)
  const fallback = !omitted.success ? 'required' : given === undefined || isSection ? '' : code(given)
  return `| ${[code(name), typeOf(schema), fallback, description].map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`
}

export function optionTable(rows: readonly string[]): string {
  if (rows.length === 0) return 'It has no options of its own.'
  return ['| Option | Type | Default | Meaning |', '|---|---|---|---|', ...rows].join('\n')
}
