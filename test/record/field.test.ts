import fc from 'fast-check'
import { expect, it } from 'vitest'
import { detachedRecord } from '../../src/pipeline/detached.js'
import { dynamicField, field } from '../../src/record/field.js'
import { jsonText } from '../../src/record/json-writer.js'
import { deepCopy, double } from '../../src/record/value.js'
import { pathOf, smallDocument } from '../support/values.js'

it('generates accessors that do what walking the path does', () => {
  const keys = ['a', 'b', '0', '1', 'length', 'value', '__proto__', 'constructor']
  const operations = fc.array(fc.tuple(fc.constantFrom('get', 'set', 'remove'), pathOf(keys)), { maxLength: 6 })
  fc.assert(
    fc.property(smallDocument(keys), operations, (doc, steps) => {
      const [generated, walked] = [field, dynamicField].map((compile) => {
        const record = detachedRecord(deepCopy(doc))
        const results = steps.map(([method, path]) => JSON.stringify(compile(path)[method](record, double(1))))
        return [results, jsonText(record.doc)]
      })
      expect(generated).toEqual(walked)
    }),
    { seed: 21, numRuns: 1500 },
  )
})

it.each(['__proto__.admin', 'constructor.prototype.admin', 'a.__proto__.admin'])('treats %s as data', (path) => {
  const record = detachedRecord({})
  expect(field(path).get(record)).toBeUndefined()
  field(path).set(record, true)
  expect({}.admin).toBeUndefined()
  expect(field(path).get(record)).toBe(true)
  expect(field(path).remove(record)).toBe(true)
})

it('keeps quotes and code in a path as text', () => {
  const key = '"];throw 1;//\u2028`'
  const record = detachedRecord({})
  field(key).set(record, 1)
  expect(record.doc).toEqual({ [key]: 1 })
})

it('keeps metadata and _ingest out of the document', () => {
  const record = detachedRecord({}, 0)
  expect(field('_ingest.timestamp').get(record)).toBe('1970-01-01T00:00:00.000Z')
  for (const path of ['_index', '_id', '_version', '_ingest.note', '_source.kept']) field(path).set(record, path)
  expect(record).toMatchObject({
    index: '_index',
    id: '_id',
    metadata: { _version: '_version' },
    ingest: { note: '_ingest.note' },
  })
  expect(record.doc).toEqual({ kept: '_source.kept' })
})

it('refuses an empty or endless path', () => {
  expect(() => field('')).toThrow('is not a field path')
  expect(dynamicField('a.'.repeat(300))).toBeUndefined()
})
