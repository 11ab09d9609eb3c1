import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { Client } from '@elastic/elasticsearch'
import { expect, onTestFinished, test } from 'vitest'
import { until, workspace, writeFiles } from '../support/cli.js'
import { startHttpTopology } from '../support/http-topology.js'

const cluster = process.env.OPENSEARCH_URL
const PIPELINE = {
  processors: [
    { dissect: { field: 'message', pattern: '%{service}|%{n}' } },
    { convert: { field: 'n', type: 'long' } },
  ],
}

async function start(source = {}) {
  const index = `http-${randomUUID()}`
  onTestFinished(async () => void (await fetch(`${cluster}/${index}`, { method: 'DELETE' })))
  const config = { source, pipelines: 'named', sink: { type: 'elasticsearch', url: cluster, index } }
  const indexed = async () => {
    await fetch(`${cluster}/${index}/_refresh`)
    return (await (await fetch(`${cluster}/${index}/_search?size=5000&version=true`)).json()).hits.hits
  }
  return { ...(await startHttpTopology(config, { 'named/split.json': PIPELINE })), index, indexed }
}

test('what the official client is told is what the cluster holds', async () => {
  const { url, index, indexed, letters } = await start()
  const client = new Client({ node: url })
  onTestFinished(() => client.close())
  const { errors, items } = await client.bulk({
    index,
    pipeline: 'split',
    operations: [
      [{ index: {} }, { message: 'api|1' }],
      [{ create: { _id: 'gone' } }, { message: 'api|2' }],
      [{ delete: { _id: 'gone' } }],
      [{ index: { _id: 'versioned', version: 7, version_type: 'external', routing: 'r' } }, { message: 'api|3' }],
      [{ index: { pipeline: '_none' } }, { n: 'no number' }],
    ].flat(),
  })
  expect(errors).toBe(false)
  expect(items[4].index).toMatchObject({ status: 201, quarantined: { failure_class: 'REJECTED' } })
  expect(letters.map(({ payload }) => String(payload))).toEqual(['{"n":"no number"}'])
  expect((await indexed()).toSorted((a, b) => a._source.n - b._source.n)).toMatchObject([
    { _index: items[0].index._index, _id: items[0].index._id, _source: { service: 'api', n: 1 } },
    { _id: 'versioned', _version: 7, _routing: 'r' },
  ])
})

test('rsyslog ships to it unchanged, and resends nothing', async () => {
  const { url, index, indexed, source, letters } = await start({ token: 'secret' })
  const lines = Array.from({ length: 2000 }, (_, n) => (n % 100 === 0 ? `malformed ${n}` : `café|${n}`))
  const dir = workspace({ 'app.log': `${lines.join('\n')}\n` })
  writeFiles(dir, {
    'rsyslog.conf': `
      global(workDirectory="${dir}")
      module(load="imfile") module(load="omelasticsearch")
      template(name="doc" type="list" option.jsonf="on") { property(outname="message" name="rawmsg" format="jsonf") }
      ruleset(name="ship" queue.type="FixedArray" queue.dequeueBatchSize="300") {
        action(type="omelasticsearch" server="127.0.0.1" serverport="${new URL(url).port}" uid="rsyslog" pwd="secret"
          template="doc" searchIndex="${index}" pipelineName="split" bulkmode="on" retryfailures="on")
      }
      input(type="imfile" file="${dir}/app.log" tag="app" ruleset="ship")
    `,
  })
  const rsyslog = spawn('/usr/sbin/rsyslogd', ['-n', '-f', `${dir}/rsyslog.conf`, '-i', `${dir}/pid`], {
    stdio: 'ignore',
  })
  onTestFinished(() => void rsyslog.kill('SIGKILL'))
  await once(rsyslog, 'spawn')
  await until(() => source.totals.delivered + source.totals.quarantined >= lines.length)
  rsyslog.kill()
  await once(rsyslog, 'exit')
  expect(source.totals).toEqual({ read: 2000, delivered: 1980, dropped: 0, quarantined: 20 })
  const messages = [
    ...(await indexed()).map(({ _source }) => _source),
    ...letters.map(({ payload }) => JSON.parse(payload)),
  ]
  expect(messages.map(({ message }) => message).sort()).toEqual(lines.sort())
})
