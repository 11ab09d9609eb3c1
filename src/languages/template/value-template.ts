import type { IngestRecord } from '../../record/record.js'
import { type Fields, isFields, keysOf, putKey, type Value } from '../../record/value.js'
import { compileTemplate, type MediaType } from './template.js'

type ValueTemplate = (record: IngestRecord) => Value

/** Compiles a value in which any string, key or item, may be a template. Each record gets lists and maps of its own. */
export function compileValueTemplate(value: Value, media?: MediaType): ValueTemplate {
  if (typeof value === 'string') return compileTemplate(value, media)
  if (Array.isArray(value)) {
    const items = value.map((item) => compileValueTemplate(item, media))
    return (record) => {
      const list: Value[] = []
      for (const item of items) list.push(item(record))
      return list
    }
  }
  if (!isFields(value)) return () => value
  const entries = keysOf(value).map((key) => ({
    key: compileTemplate(key, media),
    child: compileValueTemplate(value[key]!, media),
  }))
  return (record) => {
    const fields: Fields = {}
    for (const { key, child } of entries) putKey(fields, key(record), child(record))
    return fields
  }
}
