import { z } from 'zod'
import { defineProcessor } from '../../pipeline/processor.js'
import { MAX_DEPTH } from '../../record/depth.js'
import { type Failure, failed, quoted } from '../../record/failure.js'
import { type Fields, getKey, isFields, keysOf, putKey, removeKey, type Value } from '../../record/value.js'
import { withValue, wrongType } from '../reading.js'

/** In place, since many keys can lead to one list: `a.b`, `a.b.`, `a.b..`. */
function appended(present: Value, value: Value): Value[] {
  const list = Array.isArray(present) ? present : [present]
  // A copy, since a script may have left the same list under both keys.
  for (const item of Array.isArray(value) ? value.slice() : [value]) list.push(item)
  return list
}

function expand(fields: Fields, key: string, override: boolean): Failure | undefined {
  const value = getKey(fields, key)
  if (value === undefined) return undefined
  const parents = key.split('.')
  while (parents.at(-1) === '') parents.pop()
  if (parents.length > MAX_DEPTH)
    return failed('InvalidPath', `cannot expand ${quoted(key)} to over ${MAX_DEPTH} levels`)
  const leaf = parents.pop()!
  let parent = fields
  for (const name of parents) {
    if (getKey(parent, name) === undefined) putKey(parent, name, {})
    const child = getKey(parent, name)
    if (!isFields(child))
      return failed('InvalidPath', `cannot expand ${quoted(key)}, because ${quoted(name)} is not an object field`)
    parent = child
  }
  removeKey(fields, key)
  const present = override ? undefined : getKey(parent, leaf)
  putKey(parent, leaf, present === undefined ? value : appended(present, value))
  return undefined
}

function expandAll(fields: Fields, override: boolean): Failure | undefined {
  for (const key of keysOf(fields)) {
    const failure = key.indexOf('.') > 0 ? expand(fields, key, override) : undefined
    if (failure !== undefined) return failure
  }
  return undefined
}

export const dotExpanderProcessor = defineProcessor({
  name: 'dot_expander',
  summary: 'Turns a key that holds dots into nested fields, which other processors can then reach.',
  options: z.object({
    field: z
      .string()
      .refine(
        (key) => key === '*' || (key.includes('.') && !key.split('.').includes('')),
        'expected a key with dots between its parts, such as "user.name", or "*"',
      )
      .describe('The key to expand, or `*` for every key that holds a dot.'),
    path: z.string().optional().describe('The map that holds the key. By default it is the top of the document.'),
    override: z
      .boolean()
      .default(false)
      .describe('Replace a value that is already there, instead of making a list of both.'),
  }),
  create({ field, path, override }) {
    const expandIn = (fields: Fields): Failure | undefined =>
      field === '*' ? expandAll(fields, override) : expand(fields, field, override)
    if (path === undefined) return (record) => expandIn(record.doc)
    return withValue({ field: path }, (value) => (isFields(value) ? expandIn(value) : wrongType(path, value, 'map')))
  },
})
