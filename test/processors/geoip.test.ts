import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, it, onTestFinished, vi } from 'vitest'
import { livePipeline } from '../support/live-pipeline.js'
import { runProcessors } from '../support/pipeline.js'
import { mmdb } from './mmdb.js'

const directory = mkdtempSync(join(tmpdir(), 'lazaret-geoip-'))
afterAll(() => rmSync(directory, { recursive: true }))

const named = (en, iso_code = '') => ({ names: { en }, iso_code })
const country = { continent: named('Europe'), country: named('Norway', 'NO') }
const city = {
  ...country,
  city: named('Tromsø'),
  subdivisions: [named('North', 'N'), named('Troms', '55')],
  location: { latitude: 69.65, longitude: 19, time_zone: 'Europe/Oslo' },
}
const provider = (number) => ({ autonomous_system_number: number, autonomous_system_organization: 'Example Net' })
const save = (name, bytes) => writeFileSync(join(directory, name), bytes)
save('GeoLite2-City.mmdb', mmdb('GeoLite2-City', { '192.0.2.0/24': city, '2001:db8::/32': country }))
save('country.mmdb', mmdb('GeoLite2-Country', { '192.0.2.0/24': country }))
save('asn.mmdb', mmdb('GeoLite2-ASN', { '192.0.2.128/25': provider(64_500), '2001:db8::/32': provider(64_501) }))
save('broken.mmdb', 'not a database')

const run = (ip, options = {}, type = 'geoip') =>
  runProcessors([{ [type]: { field: 'ip', ...options } }], { ip }, { resources: { geoip: { directory } } })
const NORWAY = { continent_name: 'Europe', country_iso_code: 'NO', country_name: 'Norway' }

it('reads no file outside its folder', () => {
  expect(() => run('192.0.2.9', { database_file: '../asn.mmdb' })).toThrow(/with no folder/)
})

it('writes the default properties of each kind of database', () => {
  const { doc, json } = run('192.0.2.9')
  const place = { region_iso_code: 'NO-55', region_name: 'Troms', city_name: 'Tromsø' }
  expect(doc.geoip).toEqual({ ...NORWAY, ...place, location: { lat: 69.65, lon: 19 } })
  expect(json).toContain('"lon":19.0')
  expect(run('::ffff:192.0.2.9', { database_file: 'country.mmdb' }, 'ip_location').doc.ip_location).toEqual(NORWAY)
  expect(run('192.0.2.200', { database_file: 'asn.mmdb' }).doc.geoip).toEqual({
    ip: '192.0.2.200',
    asn: 64_500,
    organization_name: 'Example Net',
    network: '192.0.2.128/25',
  })
  expect(run('2001:DB8:0::1', { database_file: 'asn.mmdb' }).doc.geoip).toMatchObject({
    ip: '2001:db8::1',
    network: '2001:db8::/32',
  })
})

it('writes chosen properties', () => {
  expect(run('192.0.2.9', { properties: ['TIMEZONE', 'postal_code'] }).doc.geoip).toEqual({ timezone: 'Europe/Oslo' })
})

it('takes lists, and leaves a record alone when nothing is found', () => {
  expect(run(['10.0.0.1', '2001:db8::1']).doc.geoip).toEqual(NORWAY)
  expect(run(['10.0.0.1', '2001:db8::1'], { first_only: false }).doc.geoip).toEqual([null, NORWAY])
  expect(run(['10.0.0.1'], { first_only: false }).doc).toEqual({ ip: ['10.0.0.1'] })
})

it.each(['example.com', '192.0.2', '192.0.2.010', 7, ''])('fails on %j', (ip) => {
  expect(run(ip).failure.code).toBe('InvalidAddress')
})

it('refuses mistakes at load, with the fix', () => {
  expect(() => runProcessors([{ geoip: { field: 'ip' } }], {})).toThrow(/add "geoip: \{ directory/)
  expect(() => run('', { database_file: 'none.mmdb' })).toThrow(/none.mmdb does not exist; download/)
  expect(() => run('', { database_file: 'broken.mmdb' })).toThrow(/not a readable database/)
  expect(() => run('', { properties: ['city_nam'] })).toThrow(/did you mean "city_name"/)
})

it('picks up a new file, and keeps the old one when that is broken', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  onTestFinished(() => vi.useRealTimers())
  const log = { warn: vi.fn() }
  save('weekly.mmdb', mmdb('GeoLite2-ASN', { '192.0.2.0/24': provider(1) }))
  const lookUp = await livePipeline([{ geoip: { field: 'ip', database_file: 'weekly.mmdb' } }], {
    geoip: { directory },
    log,
  })
  const until = (check) => vi.waitFor(() => vi.advanceTimersByTime(60_000) && check(), 20_000)
  save('weekly.mmdb', 'half a download')
  await until(() => expect(log.warn).toHaveBeenCalled())
  expect(lookUp({ ip: '192.0.2.1' }).geoip.asn).toBe(1)
  save('weekly.mmdb', mmdb('GeoLite2-ASN', { '192.0.2.0/24': provider(2) }))
  await until(() => expect(lookUp({ ip: '192.0.2.1' }).geoip.asn).toBe(2))
})
