import { expect, test } from 'vitest'
import { standardPatterns } from '../../src/languages/grok/patterns/index.js'
import { askEngine, engineDifferences } from '../support/engine.js'
import { randomSource, samplesOf } from '../support/grok-samples.js'

const response = await fetch(`${process.env.OPENSEARCH_URL}/_ingest/processor/grok`)
const theirs = new Map(Object.entries((await response.json()).patterns))
const ours = standardPatterns(false)
const random = randomSource(5)
const SAMPLES = Number(process.env.GROK_SAMPLES ?? 12)

/** Lines for the patterns whose look-aheads and conversions a random walk seldom satisfies. */
const SLOW_QUERY =
  'query shop.carts query: { a: { b: 1 } } ntoreturn:0 ntoskip:2 nscanned:31 keyUpdates:0 nreturned:4 reslen:20 118ms'
const WRITTEN = {
  MONGO_QUERY: [SLOW_QUERY, '{ } ntoreturn:', '{  } ntoreturn:'],
  MONGO_SLOWQUERY: [SLOW_QUERY],
  SHOREWALL: [
    'Mar  4 05:06:07 gate kernel: [1.2] Shorewall:net2fw:DROP:IN=eth0 OUT= MAC=00:00:5e:00:53:01:00:00:5e:00:53:02:08:00 SRC=192.0.2.1 DST=192.0.2.2 LEN=40 TOS=0x00 PREC=0x00 TTL=52 ID=771 DF PROTO=TCP SPT=4000 DPT=22 WINDOW=9',
  ],
  CLOUDFRONT_ACCESS_LOG: [
    '2026-03-04 05:06:07 FRA2 182 192.0.2.10 GET d1.example.net /a.png 200 - curl/8 - - Hit id== example.net https 23 0.004 - TLSv1.3 AES Hit'.replaceAll(
      ' ',
      '\t',
    ),
  ],
}

/** These also take lines that only Elasticsearch takes. */
const WIDER = /^(?:COM\w+APACHELOG|SQUID3|JAVAFILE|JAVASTACKTRACEPART|BIND9|ELB_ACCESS_LOG|HAPROXYHTTP(?:BASE)?)$/

test('every pattern of the engine is defined, apart from those for Bacula', () => {
  expect([...theirs.keys()].filter((name) => !ours.has(name) && !name.startsWith('BACULA'))).toEqual([])
})

test.each([...ours.keys()].filter((name) => theirs.has(name)))('%s captures what the engine captures', async (name) => {
  const count = ours.get(name).includes('%{') ? SAMPLES : SAMPLES * 4
  const walked = [theirs, ours].flatMap((definitions) => samplesOf(name, definitions, count, random))
  const docs = [...walked, ...(WRITTEN[name] ?? [])].map((f) => ({ f }))
  const processors = [{ grok: { field: 'f', patterns: [WIDER.test(name) ? `%{${name}}` : `%{${name}:whole}`] } }]
  const answer = await askEngine(processors, docs)
  const matched = docs.filter((_, i) => answer.docs[i].doc !== undefined)
  expect(matched.length).toBeGreaterThan(0)
  expect(await engineDifferences(processors, WIDER.test(name) ? matched : docs)).toEqual([])
})
