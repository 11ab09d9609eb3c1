import { appendFileSync, cpSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { lazaret, startLazaret, until, workspace } from '../../support/cli.js'
import { kafkaAt } from '../../support/kafka.js'

test('the payments example does what its README says', async () => {
  const kafka = kafkaAt()
  const name = await kafka.topic({ partitions: 12 })
  const dir = workspace()
  cpSync(new URL('../../../examples/payments', import.meta.url), dir, { recursive: true })
  const read = (file) => readFileSync(join(dir, file), 'utf8')
  writeFileSync(
    join(dir, 'lazaret.yaml'),
    read('lazaret.yaml').replace(/(topics?|group|index): (transaction|payments)/g, `$1: ${name}`),
  )
  const index = `${process.env.OPENSEARCH_URL}/${name}`
  onTestFinished(() => fetch(index, { method: 'DELETE' }).then(() => {}))
  const timeOf = async (id) => (await (await fetch(`${index}/_doc/${id}`)).json())._source?.['@timestamp']

  await kafka.kcat(['-P', '-t', name], read('messages.ndjson'))
  const run = startLazaret(dir, ['run', '--json'])
  await until(async () => (await kafka.committed(`${name}-indexer`, name)).reduce((sum, offset) => sum + offset) === 8)
  run.child.kill('SIGINT')
  expect((await run.done).jsonLines()).toMatchObject([{ read: 8, delivered: 4, quarantined: 4 }])
  expect(await timeOf('berlin-shop:t-2')).toBe('2026-04-03T08:15:00.000Z')
  const causes = (await kafka.read(`${name}.dlq`)).map(
    ({ payload, header }) => `| \`${/t-\d/.exec(payload)}\` | \`${header['x-error-class']}\``,
  )
  expect(causes.sort()).toEqual(
    read('README.md')
      .replace(/ +/g, ' ')
      .match(/\| `t-\d` \| `\w+`/g),
  )
  expect((await lazaret(dir, ['dlq', 'groups'])).stdout).toContain('AmbiguousTimestamp')

  appendFileSync(join(dir, 'partners.yaml'), /```yaml\n([^`]+)/.exec(read('README.md'))[1])
  const replay = await lazaret(dir, ['replay', '--tenant', 'dublin-pos'])
  expect(replay.status, replay.stderr).toBe(0)
  expect(await timeOf('dublin-pos:t-5')).toBe('2026-04-03T09:15:00.000Z')
})
