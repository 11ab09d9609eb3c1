import { expect, test } from 'vitest'
import { answerBulk } from '../../bench/harness/bulk-response.js'
import { measureProgram } from '../../bench/harness/measure.js'

const body = Buffer.from('{"create":{"_id":"a"}}\n{"index":{}}\n\n{"delete":{"_index":"other","_id":"b"}}\n')

test('the counting endpoint counts actions, not lines', () => {
  const { documents, json } = answerBulk(body, 'logs', null)
  expect(documents).toBe(2)
  expect(JSON.parse(json).items).toMatchObject([
    { create: { _index: 'logs', _id: 'a' } },
    { delete: { _index: 'other', _id: 'b' } },
  ])
})

test.each([
  ['errors,items.*.status', { errors: false, items: [{ create: { status: 201 } }, { delete: { status: 201 } }] }],
  ['errors,items.*.error', { errors: false }],
  ['**._id', { items: [{ create: { _id: 'a' } }, { delete: { _id: 'b' } }] }],
])('the counting endpoint honours filter_path=%s', (filter, expected) => {
  expect(JSON.parse(answerBulk(body, 'logs', filter).json)).toEqual(expected)
})

test('a program is charged the CPU time that it reports itself', async () => {
  const burn = `const used = () => (process.cpuUsage().user + process.cpuUsage().system) / 1e6
    while (used() < 0.3);
    console.log(used())`
  const { cpuSeconds, stdout } = await measureProgram(process.execPath, ['-e', burn])
  expect(cpuSeconds).toBeGreaterThan(Number(stdout) - 0.02)
  expect(cpuSeconds).toBeLessThan(Number(stdout) * 1.8)
})

test('a program that fails is not measured', async () => {
  const failing = measureProgram(process.execPath, ['-e', 'console.error("no input"); process.exit(2)'])
  await expect(failing).rejects.toThrow(/status 2:\nno input/)
})
