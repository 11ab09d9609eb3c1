import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { lazaret, workspace } from '../support/cli.js'

describe('run with flags alone', () => {
  const pipeline = { processors: [{ convert: { field: 'n', type: 'double' } }] }

  it('reads JSON lines by their extension, in a path with spaces', async () => {
    const dir = workspace({ 'my logs [1]/in.jsonl': '{"n":"18"}\n{"n":"x"}\n', 'p.json': pipeline })
    const result = await lazaret(dir, [
      'run',
      '--pipeline',
      'p.json',
      '--input',
      'my logs [1]/in.jsonl',
      '--output',
      'out.jsonl',
      '--json',
    ])
    expect(result.jsonLines()).toEqual([{ read: 2, delivered: 1, dropped: 0, quarantined: 1 }])
    expect(readFileSync(join(dir, 'out.jsonl'), 'utf8')).toBe('{"n":18.0}\n')
    expect(result.status).toBe(0)
  })

  it('reads lines that end in a carriage return alone', async () => {
    const result = await lazaret(workspace({ 'mac.log': 'a\rb\r' }), ['run', '--input', 'mac.log', '--output', '-'])
    expect(result.jsonLines()).toEqual([{ message: 'a' }, { message: 'b' }])
  })

  it('names the cause when a JSON array is given for JSON lines', async () => {
    const dir = workspace({ 'in.jsonl': [{ a: 1 }] })
    await lazaret(dir, ['run', '--input', 'in.jsonl', '--output', '-'])
    expect((await lazaret(dir, ['dlq', 'groups'])).stdout).toContain('one object on one line')
  })

  it('works as a filter', async () => {
    const result = await lazaret(workspace(), ['run', '--input', '-', '--output', '-'], { input: 'a\nb' })
    expect(result.stdout).toBe('{"message":"a"}\n{"message":"b"}\n')
  })

  it.for([['a.log b.log'], ['a.log --input b.log']])('reads each file of --input %s', async ([inputs]) => {
    const dir = workspace({ 'a.log': 'a\n', 'b.log': 'b\n' })
    const result = await lazaret(dir, ['run', '--input', ...inputs.split(' '), '--output', '-'])
    expect(result.jsonLines()).toEqual([{ message: 'a' }, { message: 'b' }])
  })

  it.for([
    [['--input', 'absent.log', '--output', '-'], /--input: no file matches .*absent.log/],
    [['--input', '-', '--output', 'localhost:9200'], /write it as http:\/\/HOST:PORT/],
    [['--input', '-'], /give --input and --output/],
    [['--input', '-', '--output', 'localhost:9200/web'], /write it as http:\/\/HOST:PORT/],
    [['--input', '-', '--output', 'http:/localhost'], /write it as http:\/\/HOST:PORT/],
    [['--input', '-', '--output', 'http://127.0.0.1:1/web'], /name the index with --index/],
    [['--input', '', '--output', '-'], /It is empty/],
    [['--input', '-', 'a.log', '--output', '-'], /files or -/],
    [['--input', 'a.log', 'b.jsonl', '--output', '-'], /add --format json/],
    [['--pipeline', 'a.json', '--pipeline', 'b.json'], /only once/],
    [['--inptu', '-'], /unknown option '--inptu'; did you mean --input\?/],
    [['lazaret.yaml'], /too many arguments.*; see lazaret run --help/],
  ])('refuses %j', async ([flags, expected]) => {
    const { status, stderr } = await lazaret(workspace(), ['run', ...flags])
    expect(stderr).toMatch(expected)
    expect(stderr).toMatch(/^lazaret: .*\n$/)
    expect(status).toBe(2)
  })
})

describe('run with a config', () => {
  const config = { source: { type: 'file', path: 'in.log', format: 'json' }, sink: { type: 'stdout' } }

  it('blames the flag, and not the line that the flag replaced', async () => {
    const { stderr } = await lazaret(workspace({ 'lazaret.yaml': config }), ['run', '--input', 'absent.log'])
    expect(stderr).toMatch(/^lazaret: --input: no file matches/)
  })

  it('says where a flag belongs', async () => {
    const { stderr } = await lazaret(workspace(), ['--config', 'a.yaml', 'run'])
    expect(stderr).toContain('put it after the command')
  })

  it('suggests a command that can be pasted', async () => {
    const { stderr } = await lazaret(workspace({ "Ann's.yaml": config, 'in.log': 'x\n' }), ['run', '-c', "Ann's.yaml"])
    expect(JSON.parse(stderr).msg).toContain(String.raw`lazaret dlq groups --config 'Ann'\''s.yaml'`)
  })
})
