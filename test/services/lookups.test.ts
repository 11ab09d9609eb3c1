import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { engineDifferences } from '../support/engine.js'

const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: 7, numRuns })

describe('lookups, against the server', () => {
  it('gives the same Community IDs', async () => {
    const ends = fc.oneof(
      fc.tuple(fc.ipV4(), fc.ipV4()),
      fc.tuple(fc.ipV6(), fc.ipV6()),
      fc.ipV4().map((ip) => [ip, ip]),
    )
    // OpenSearch refuses the highest ports.
    const port = fc.nat(63_000)
    const flows = fc
      .tuple(
        ends,
        port,
        port,
        fc.constantFrom('tcp', 'UDP', 'sctp', 'icmp', 'icmp_v6', 'bad'),
        fc.oneof(fc.nat(20), fc.integer({ min: 127, max: 146 })),
        fc.nat(9),
      )
      .map(([[s, d], sp, dp, p, type, code]) => ({ s, d, sp, dp, p, type, code }))
    const options = {
      source_ip_field: 's',
      destination_ip_field: 'd',
      source_port_field: 'sp',
      destination_port_field: 'dp',
      protocol_field: 'p',
      icmp_type_field: 'type',
      icmp_code_field: 'code',
      seed: 513,
    }
    const docs = [...sample(flows, 500), { s: '10.0.0.1', p: 'tcp' }, { s: 'x', d: '10.0.0.1', sp: 1, dp: 2, p: 'tcp' }]
    expect(await engineDifferences([{ community_id: options }], docs)).toEqual([])
  })

  it.each([
    {},
    { exclude_fields: ['a'], hash_method: 'sha3-256@2.16.0' },
    { fields: ['zone', 'b', 'a.b', '_id'], hash_method: 'MD5@2.16.0', ignore_missing: true },
    { fields: ['b'], hash_method: 'SHA-256@2.16.0' },
  ])('gives the same fingerprints with %j', async (options) => {
    const key = fc.constantFrom('a', 'b', 'zone', 'user', 'Key')
    const leaf = fc.oneof(fc.integer(), fc.boolean(), fc.constantFrom(null, 2.5, 'é𝄞'), fc.string())
    const map = (value) => fc.dictionary(key, value, { noNullPrototype: true })
    const docs = sample(
      map(fc.oneof(leaf, map(fc.oneof(leaf, map(leaf))), fc.array(fc.oneof(leaf, map(leaf)), { maxLength: 3 }))),
      200,
    )
    if (options.fields) docs.push({ b: { 'a.b': 1, a: { b: 2 } } }, { b: { zone: { a: 2 }, 'zone.a': 1 } })
    expect(await engineDifferences([{ fingerprint: options }], docs)).toEqual([])
  })

  it.each([{}, { ecs: false }, { properties: ['os', 'NAME'], target_field: 'a.b' }])(
    'shapes user agents alike with %j',
    async (options) => {
      const agents = [
        'Mozilla/5.0 (Macintosh; Intel Mac OS X 10_14_6) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/79.0.3945.88 Safari/537.36',
        'Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/90.0.4430.212 Safari/537.36',
        'Mozilla/5.0 (iPhone; CPU iPhone OS 13_3 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/13.0.4 Mobile/15E148 Safari/604.1',
        'Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)',
        'curl/7.68.0',
        '-',
        '',
        7,
      ]
      expect(
        await engineDifferences(
          [{ user_agent: { field: 'f', ...options } }],
          agents.map((f) => ({ f })),
        ),
      ).toEqual([])
    },
  )
})
