import { homedir } from 'node:os'
import { join } from 'node:path'
import { describe, expect, it, vi } from 'vitest'
import { loadConfig } from '../../src/config/load.js'
import { SourceDocument } from '../../src/documents/document.js'
import { jsonText } from '../../src/record/json-writer.js'
import { lazaret, workspace } from '../support/cli.js'

const SOURCE = 'source:\n  type: file\n  path: in.log\n'
const SINK = 'sink:\n  type: file\n  path: out.jsonl\n'
const PROXIED = 'sink:\n  type: elasticsearch\n  url: http://127.0.0.1:1/logs\n'
const WITH_PIPELINE = `${SOURCE}${SINK}pipeline: p.json\n`
// biome-ignore lint/suspicious/noTemplateCurlyInString: the config's own syntax
const VARIABLE = '${LAZARET_TEST_VALUE}'

describe('a mistake gets one sentence with its file, line and fix', () => {
  it.for([
    [
      'a misspelt key',
      { 'lazaret.yaml': `${SOURCE}  folow: true\n${SINK}` },
      /^lazaret.yaml:4: source.folow: unknown key; did you mean "follow"\?/,
    ],
    [
      'a missing key',
      { 'lazaret.yaml': `${SOURCE}sink:\n  type: file\n` },
      /^lazaret.yaml:4: sink.path: this key is required/,
    ],
    [
      'an unknown type',
      { 'lazaret.yaml': `${SOURCE}sink:\n  type: elastic\n` },
      /^lazaret.yaml:5: sink.type: set type to one of elasticsearch/,
    ],
    [
      'a URL with no scheme',
      { 'lazaret.yaml': `${SOURCE}sink:\n  type: elasticsearch\n  url: localhost:9200\n` },
      /^lazaret.yaml:6: sink.url: expected a URL such as/,
    ],
    [
      'an index in the URL',
      { 'lazaret.yaml': `${SOURCE}${PROXIED}` },
      /^lazaret.yaml:6: sink.url: a path here is a proxy's prefix/,
    ],
    [
      'no URL',
      { 'lazaret.yaml': `${SOURCE}sink:\n  type: elasticsearch\n` },
      /^lazaret.yaml:4: sink.url: give either url/,
    ],
    [
      'an unset variable',
      { 'lazaret.yaml': `${SOURCE}${SINK}id_field: ${VARIABLE}\n` },
      /^lazaret.yaml:7: id_field: the environment variable LAZARET_TEST_VALUE is not set/,
    ],
    [
      'a bad duration',
      { 'lazaret.yaml': `${SOURCE}${SINK}retry:\n  max_backoff: soon\n` },
      /^lazaret.yaml:8: retry.max_backoff: expected a number with a unit/,
    ],
    ['a tab', { 'lazaret.yaml': 'source:\n\ttype: file\n' }, /^lazaret.yaml:2: not valid YAML: Tabs/],
    [
      'a number out of range',
      { 'lazaret.yaml': `${SOURCE}${SINK}high_water_mark: 0\n` },
      /^lazaret.yaml:7: high_water_mark: Too small: expected number to be >=1/,
    ],
    [
      'a word for a switch',
      { 'lazaret.yaml': `${SOURCE}  follow: yes\n${SINK}` },
      /^lazaret.yaml:4: source.follow: expected true or false/,
    ],
    ['an empty config', { 'lazaret.yaml': '' }, /^lazaret.yaml:1: expected keys such as source and sink/],
    ['UTF-16', { 'lazaret.yaml': Buffer.from(`\ufeff${SOURCE}`, 'utf16le') }, /^lazaret.yaml: this file is not UTF-8/],
    ['a folder for a file', { 'lazaret.yaml/x': '' }, /^lazaret.yaml: this is a folder/],
    ['a path through a file', { 'lazaret.yaml': `${SOURCE}${SINK}pipelines: a/b\n`, a: '' }, /^a\/b: there is no such/],
    ['missing fixtures', { 'lazaret.yaml': `${SOURCE}${SINK}fixtures: f.yaml\n` }, /^f.yaml: there is no such file/],
    [
      'a log for a pipeline',
      { 'lazaret.yaml': WITH_PIPELINE, 'p.json': Buffer.alloc(65 * 2 ** 20) },
      /^p.json: this file is over the limit of 64 MB/,
    ],
    ['no config', {}, /^there is no lazaret.yaml here/],
    ['a missing pipeline', { 'lazaret.yaml': WITH_PIPELINE }, /^p.json: there is no such file/],
    [
      'a trailing comma',
      { 'lazaret.yaml': WITH_PIPELINE, 'p.json': '{\n"processors": [\n{"drop": {}},\n]}' },
      /^p.json:4: not JSON: expected a value/,
    ],
    [
      'an unknown processor',
      { 'lazaret.yaml': WITH_PIPELINE, 'p.json': '{"processors": [\n{"drop": {}},\n{"disect": {}}]}' },
      /^p.json:3: processors.1.disect: unsupported processor; did you mean "dissect"/,
    ],
    [
      'an unknown option',
      { 'lazaret.yaml': WITH_PIPELINE, 'p.json': '{"processors": [{"set": {"field": "a",\n"vlue": 1}}]}' },
      /^p.json:2: processors.0.set.vlue: unknown key; did you mean "value"/,
    ],
    [
      'a mistake in a pipeline that is called',
      {
        'lazaret.yaml': `${WITH_PIPELINE}pipelines: more\n`,
        'p.json': { processors: [{ pipeline: { name: 'inner' } }] },
        'more/inner.yaml': 'processors:\n  - drop: {}\n  - rename: { field: a }\n',
      },
      /^more\/inner.yaml:3: processors.1.rename.target_field: this key is required/,
    ],
  ])('%s', async ([, files, expected]) => {
    const { status, stderr } = await lazaret(workspace(files), ['validate'])
    expect(stderr.replace('lazaret: ', '')).toMatch(expected)
    expect(stderr.trimEnd()).not.toContain('\n')
    expect(status).toBe(2)
  })
})

describe('files as people save them', () => {
  const read = (name, content) => jsonText(SourceDocument.read(join(workspace({ [name]: content }), name)).value)

  it('reads a byte-order mark and CRLF', () => {
    expect(read('p.json', '\ufeff{\r\n"a": 1\r\n}\r\n')).toBe('{"a":1}')
    expect(read('p.yaml', '\ufeffa: 1\r\nb: |\r\n  x\r\n  y\r\n')).toBe('{"a":1,"b":"x\\ny\\n"}')
  })

  it.for([
    ['value: {{{message}}}', 'must be in quotes'],
    ['value: {{message}}', 'must be in quotes'],
    ['path: *.log', 'put it in quotes'],
    ['pattern: %{WORD:a}', 'put it in quotes'],
    ['if: !ctx.ok', 'put it in quotes'],
    ['at: !!timestamp 2026-09-11', 'tags are not read'],
    ['path: "C:\\logs"', 'single quotes'],
    ['a: &a { b: *a }', 'the anchor a holds itself'],
    ['a:\u00a01\nb: 2', 'no-break space'],
    ['\u00a0\u00a0a: 1', 'no-break space'],
    ['---\na: 1', 'a second document'],
  ])('refuses %j, which YAML reads as something else', ([line, fix]) => {
    expect(() => read('p.yaml', `first: 1\n${line}\n`)).toThrow(new RegExp(`p.yaml:2: .*${fix}`))
  })

  it('keeps keys as they are spelt, and merges anchors', () => {
    expect(read('p.yaml', 'x: &x { 007: a, 1.10: b }\ry: { <<: *x }\r')).toBe(
      '{"x":{"007":"a","1.10":"b"},"y":{"007":"a","1.10":"b"}}',
    )
  })

  it('keeps the type and digits of numbers in YAML', () => {
    expect(read('p.yaml', 'a: 18.0\nb: 9007199254740993\nc: 18\nd: [0.5, 2.0]\n')).toBe(
      '{"a":18.0,"b":9007199254740993,"c":18,"d":[0.5,2.0]}',
    )
  })

  it("reads a pipeline copied from Kibana's console", () => {
    const copied =
      'PUT _ingest/pipeline/web\n{\n  // a note\n  "source": """ctx.a = "x";\nctx.b = /\\d/""", "url": "http://a" /* b */\n}'
    expect(JSON.parse(read('p.json', copied))).toEqual({ source: 'ctx.a = "x";\nctx.b = /\\d/', url: 'http://a' })
  })
})

describe('the environment', () => {
  const configWith = (keys) => loadConfig(join(workspace({ 'c.yaml': `${SOURCE}${SINK}${keys}\n` }), 'c.yaml')).config

  it.for(['A:default', 'env.A', `A:-${VARIABLE}`])('refuses the form {%s}, and does not take it for text', (form) => {
    expect(() => configWith(`tenant_field: $\{${form}}`)).toThrow('c.yaml:7: tenant_field: write a variable as')
  })

  it('gives ~ its home folder', () => {
    expect(configWith('data_dir: ~/kept').data_dir).toBe(join(homedir(), 'kept'))
  })

  it('stays a value, whatever it holds', () => {
    vi.stubEnv('LAZARET_TEST_VALUE', 'a"\nsink: #b')
    const dir = workspace({ 'lazaret.yaml': `${SOURCE}${SINK}tenant_field: ${VARIABLE}\nid_field: $${VARIABLE}\n` })
    const { config } = loadConfig(join(dir, 'lazaret.yaml'))
    vi.unstubAllEnvs()
    expect(config).toMatchObject({
      tenant_field: 'a"\nsink: #b',
      id_field: [VARIABLE],
      sink: { path: join(dir, 'out.jsonl') },
    })
  })
})

it("a proxy's prefix is no mistake beside an index, even the default one", async () => {
  const dir = workspace({ 'lazaret.yaml': `${SOURCE}${PROXIED}  index: lazaret\n`, 'in.log': '' })
  const { status, stderr } = await lazaret(dir, ['validate'])
  expect(status, stderr).toBe(0)
})
