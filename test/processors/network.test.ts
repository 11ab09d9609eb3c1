import { createHash } from 'node:crypto'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { addressText, parseAddress, parseNetwork } from '../../src/support/ip-address.js'
import { runProcessors } from '../support/pipeline.js'

const flow = (source, destination, rest = {}) => ({ source: { ip: source }, destination: { ip: destination }, ...rest })

describe('addresses', () => {
  it('read back as they are written, and lie in their own blocks', () => {
    const property = fc.property(fc.oneof(fc.ipV4(), fc.ipV6()), fc.nat(32), (text, prefix) => {
      const address = parseAddress(text)
      const { first, last } = parseNetwork(`${text}/${prefix}`)
      expect([parseAddress(addressText(address)), first <= address && address <= last]).toEqual([address, true])
    })
    fc.assert(property, { seed: 3, numRuns: 1000 })
  })

  it('keep IPv4 in IPv6 apart unless it is mapped', () => {
    const texts = ['::1.2.3.4', '::ffff:1.2.3.4', 'fe80::1%eth0'].map((text) => addressText(parseAddress(text)))
    expect(texts).toEqual(['::102:304', '1.2.3.4', 'fe80::1'])
  })

  it('are never found in junk by throwing', () => {
    const junk = fc.string({ unit: fc.constantFrom(...'01f.:/% ', '::', '255', '1.2.3.4') })
    fc.assert(
      fc.property(junk, (text) => void parseNetwork(text)),
      { seed: 3, numRuns: 5000 },
    )
  })
})

describe('network_direction', () => {
  const direction = (options, doc) => {
    const result = runProcessors([{ network_direction: options }], doc)
    return result.failure?.code ?? result.doc.network?.direction
  }

  it.each([
    ['private', '10.1.1.1', '192.168.0.9', 'internal'],
    ['private', '172.31.0.1', '172.32.0.1', 'outbound'],
    ['2001:db8::/32', '::1', '2001:db8::5', 'inbound'],
    ['loopback', '10.0.0.1', '10.0.0.2', 'external'],
    ['public', '198.51.100.1', 'fe80::1', 'outbound'],
    ['private', 'host', '10.0.0.2', 'InvalidAddress'],
    ['private', '10.0.0.2', undefined, undefined],
  ])('with %s inside, %s to %s is %s', (network, source, destination, expected) => {
    expect(direction({ internal_networks: [network] }, flow(source, destination))).toBe(expected)
  })

  it('takes networks from the record', () => {
    const doc = flow('192.0.2.1', '198.51.100.1', { nets: ['192.0.2.0/24'], one: '198.51.100.0/24' })
    expect(direction({ internal_networks_field: 'nets' }, doc)).toBe('outbound')
    expect(direction({ internal_networks: ['{{one}}'] }, doc)).toBe('inbound')
    expect(() => direction({ internal_networks: ['10.0.0.0/33'] }, doc)).toThrow(/not a network/)
  })
})

describe('community_id', () => {
  const idOf = (doc) => runProcessors([{ community_id: {} }], doc).doc.network?.community_id

  it("gives the specification's example, in both directions", () => {
    const client = { ip: '128.232.110.120', port: 34_855 }
    const server = { ip: '66.35.250.204', port: '80' }
    const expected = '1:LQU9qZlK+B5F3KDmev6m5PMibrg='
    expect(idOf({ source: client, destination: server, network: { transport: 'TCP' } })).toBe(expected)
    expect(idOf({ source: server, destination: client, network: { iana_number: '6' } })).toBe(expected)
  })

  it('passes over a flow with a part missing', () => {
    expect(idOf(flow('10.0.0.1', '10.0.0.2', { network: { transport: 'udp' } }))).toBeUndefined()
  })
})

describe('registered_domain', () => {
  it.each([
    ['a.b.example.co.uk', { registered_domain: 'example.co.uk', top_level_domain: 'co.uk', subdomain: 'a.b' }],
    ['Example.org.', { registered_domain: 'example.org', top_level_domain: 'org' }],
    ['me.github.io', { registered_domain: 'github.io', top_level_domain: 'io', subdomain: 'me' }],
    ['com', { top_level_domain: 'com' }],
    ['printer.lan', undefined],
    ['192.0.2.1', undefined],
    ['', undefined],
  ])('splits %j', (f, parts) => {
    const { doc, failure } = runProcessors([{ registered_domain: { field: 'f', target_field: 'url' } }], { f })
    expect([doc.url, failure]).toEqual([parts && { domain: f, ...parts }, undefined])
  })
})

describe('fingerprint', () => {
  const hash = (options, doc) => runProcessors([{ fingerprint: options }], doc)

  it("gives the example in Elasticsearch's manual", () => {
    const user = { last_name: 'Smith', first_name: 'John', date_of_birth: '1980-01-15', is_active: true }
    expect(hash({ fields: ['user'] }, { user }).doc.fingerprint).toBe('WbSUPW4zY1PBPehh2AA/sSxiRjw=')
  })

  it('hashes the salt, then the fields in order of name, with numbers by their type', () => {
    const bytes = Buffer.from('73' + '00' + '01000000' + '00' + '000000000000f03f' + '00' + '0100000000002000', 'hex')
    const { doc } = hash({ fields: ['b', 'a'], method: 'SHA-256', salt: 's' }, '{"a":1,"b":[1.0,9007199254740993]}')
    expect(doc.fingerprint).toBe(createHash('sha256').update(bytes).digest('base64'))
  })

  it('hashes a long list the same however deep it lies', () => {
    const flat = Array(300_000).fill(1)
    const deep = Array.from({ length: 200 }).reduce((inner) => [inner], flat)
    const bytes = Buffer.alloc(5 * flat.length, Buffer.of(0, 1, 0, 0, 0))
    expect(hash({ fields: ['a'] }, { a: deep }).doc.fingerprint).toBe(createHash('sha1').update(bytes).digest('base64'))
  })

  it('refuses a record whose paths, repeated for each leaf, would fill memory', () => {
    const leaves = Object.fromEntries(Array.from({ length: 50_000 }, (_, i) => [`k${i}`, i]))
    expect(hash({}, { ['x'.repeat(500_000)]: leaves }).failure.code).toBe('TooLarge')
  })

  it('gives 128 bits of MurmurHash3', () => {
    const [one, other] = ['x', 'y'].map((a) => hash({ fields: ['a'], method: 'MurmurHash3' }, { a }).doc.fingerprint)
    expect([Buffer.from(one, 'base64').length, one === other]).toEqual([16, false])
  })

  it('fails on a missing field, and refuses a mix of both engines', () => {
    expect(hash({ fields: ['a'] }, {}).failure.code).toBe('MissingField')
    expect(() => hash({ fields: ['a'], salt: 's', hash_method: 'MD5@2.16.0' }, {})).toThrow(/options of Elasticsearch/)
  })
})
