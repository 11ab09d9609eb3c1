import { execFileSync } from 'node:child_process'
import { copyFileSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { packagePath } from '../../src/support/package.js'
import { lazaret, workspace } from '../support/cli.js'

it('leads from poison to a finished replay by the steps that `npm start` prints', async () => {
  const demo = workspace()
  const tour = execFileSync(process.execPath, ['--import', 'tsx', 'scripts/tour.ts', demo], {
    cwd: packagePath(''),
    encoding: 'utf8',
  })
  expect(tour).toContain('200 read: 172 delivered, 10 dropped, 18 quarantined')
  expect(tour).not.toContain('s3cr3t')

  const statuses = []
  for (const [, step] of tour.matchAll(/^ {2}((?:npx|cp) [^#\n]+)/gm)) {
    const [program, ...args] = step.trim().split(' ')
    if (program === 'cp') copyFileSync(join(demo, args[0]), join(demo, args[1]))
    else statuses.push((await lazaret(demo, args.slice(1))).status)
  }
  expect(statuses).toEqual([1, 0, 0, 0])

  const documents = readFileSync(join(demo, '.lazaret/documents.jsonl'), 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line))
  expect(documents.filter(({ tenant_id }) => tenant_id === 'tenant-3')).toHaveLength(13)
  expect(new Set(documents.map(({ event_id }) => event_id)).size).toBe(185)
  expect(documents).toHaveLength(185)
})
