import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { deflateSync, gzipSync } from 'node:zlib'
import { expect, onTestFinished, test } from 'vitest'
import { Guard } from '../../src/listener/guard.js'
import { readBody, sendJson } from '../../src/listener/http.js'
import { Listener } from '../../src/listener/listener.js'
import { addressOf, listenerOptions } from '../../src/listener/options.js'
import { workspace } from '../support/cli.js'
import { ask } from '../support/http.js'
import { recordingLog } from '../support/topology.js'

async function open(options = {}, settings = {}) {
  const log = recordingLog()
  const listener = new Listener({
    name: 'the test',
    options: listenerOptions.parse({ listen: 0, ...options }),
    log,
    handle: async ({ request, response, caller }) =>
      sendJson(response, 200, { ...caller, body: String(await readBody(request, 1000)) }),
    ...settings,
  })
  onTestFinished(() => listener.close())
  const url = await listener.open()
  return { url, log, listener, status: async (headers, path = '/') => (await ask(url + path, { headers })).status }
}

const base64 = (text) => Buffer.from(text).toString('base64')

test('an address is loopback unless it names a host', () => {
  expect(['80', ':80', '0.0.0.0:80', '[::1]:80', 'host', '65536'].map((text) => addressOf(text)?.host)).toEqual([
    '127.0.0.1',
    '127.0.0.1',
    '0.0.0.0',
    '::1',
    undefined,
    undefined,
  ])
})

test.each(['0.0.0.0:1', '[::]:1', '127.example.org:1'])('%s needs a token', (listen) => {
  expect(() => new Guard({ options: { listen } })).toThrow('set a token')
})

test('port 0 logs the real address, and a port in use is explained', async () => {
  const { url, log } = await open()
  expect(log.lines[0].message).toMatch(/^the test is listening on http:\/\/127.0.0.1:[1-9]/)
  await expect(open({ listen: new URL(url).port })).rejects.toThrow('the port is in use')
})

test('a token is taken in each form that shippers send, and gives its role', async () => {
  const grants = [{ token: 'look', role: 'viewer', name: 'ops' }]
  const { url, status } = await open(
    { token: 'se:cret\n' },
    { grants, isPublic: (path) => path.startsWith('/assets/') },
  )
  for (const authorization of [
    'Bearer se:cret',
    'ApiKey se:cret',
    `ApiKey ${base64('se:cret')}`,
    `ApiKey ${base64('id:se:cret')}`,
    `basic ${base64('any:se:cret')}`,
  ])
    expect((await ask(url, { headers: { authorization } })).json().role).toBe('operator')
  expect((await ask(url, { headers: { authorization: 'Bearer look' } })).json()).toEqual({
    role: 'viewer',
    name: 'ops',
    body: '',
  })
  for (const authorization of ['', 'Bearer ', 'Bearer se:cre', `Basic ${base64('se:cret')}`, 'se:cret'])
    expect(await status({ authorization })).toBe(401)
  expect((await ask(`${url}/assets/a.js`)).json()).toEqual({ body: '' })
  expect((await ask(url, { path: '/assets/%2e%2e/api' })).status).toBe(401)
})

test('no other name and no other page gets through', async () => {
  const { url, status } = await open({ allowed_hosts: 'Ingest.example' })
  for (const host of ['localhost:1', '[::1]:1', 'ingest.example', 'ingest.example.:443'])
    expect(await status({ host })).toBe(200)
  for (const host of ['rebound.example', '127.0.0.1.example', 'localhost.example:1'])
    expect(await status({ host })).toBe(403)
  for (const origin of [url, 'null', 'https://page.example']) expect(await status({ origin })).toBe(403)
  expect(await status({ 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'script' })).toBe(403)
  expect(await status({ 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'document' })).toBe(200)
})

test('a console takes requests from its own pages only', async () => {
  const { url, status } = await open({}, { servesPages: true })
  expect(await status({ origin: url })).toBe(200)
  expect(await status({ 'sec-fetch-site': 'same-origin' })).toBe(200)
  for (const origin of ['http://127.0.0.1:1', 'null']) expect(await status({ origin })).toBe(403)
  expect(await status({ 'sec-fetch-site': 'same-site' })).toBe(403)
})

test('beyond loopback, only a request with a token may use a name that is not listed', () => {
  const guard = new Guard({ options: { listen: '0.0.0.0:1', token: 't' }, isPublic: (path) => path === '/' })
  const host = 'lazaret.internal'
  expect(guard.admit({ headers: { host, authorization: 'Bearer t' } }, '/api')).toEqual({ role: 'operator' })
  expect(() => guard.admit({ headers: { host } }, '/api')).toThrow('a valid token')
  expect(() => guard.admit({ headers: { host } }, '/')).toThrow('allowed_hosts')
})

test('a body is bounded before and after it is uncompressed', async () => {
  const { url } = await open()
  const post = (body, headers = {}) => ask(url, { body, headers })
  expect((await post(gzipSync('hi'), { 'content-encoding': 'gzip' })).json().body).toBe('hi')
  expect((await post(deflateSync('hi'), { 'content-encoding': 'deflate' })).json().body).toBe('hi')
  expect((await post(Buffer.alloc(3e6))).status).toBe(413)
  expect((await post(Buffer.alloc(3e6), { 'transfer-encoding': 'chunked' })).status).toBe(413)
  expect((await post(gzipSync(Buffer.alloc(1001)), { 'content-encoding': 'gzip' })).status).toBe(413)
  expect((await post('hi', { 'content-encoding': 'gzip' })).status).toBe(400)
  expect((await post('hi', { 'content-encoding': 'br' })).status).toBe(415)
})

test("a handler's bug is a 500 that leaks nothing", async () => {
  const { url, log } = await open({}, { handle: () => Promise.reject(new Error('card\n4111')) })
  const { status, text } = await ask(url)
  expect([status, log.lines.at(-1).level]).toEqual([500, 'error'])
  expect(text + JSON.stringify(log.lines.at(-1))).not.toContain('4111')
})

test('it serves TLS', async () => {
  const dir = workspace()
  const command =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1'
  execFileSync('openssl', command.split(' '), { cwd: dir, stdio: 'ignore' })
  const { url } = await open({ tls: { cert: `${dir}/cert`, key: `${dir}/key` } })
  expect([url.slice(0, 6), (await ask(url, { ca: readFileSync(`${dir}/cert`) })).status]).toEqual(['https:', 200])
  await expect(open({ tls: { cert: `${dir}/key`, key: `${dir}/key` } })).rejects.toThrow('expected a PEM certificate')
})
