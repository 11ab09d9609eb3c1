import { spawn, spawnSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it, onTestFinished } from 'vitest'
import { MAIN, startLazaret, until, workspace, writeFiles } from '../support/cli.js'

it('serves `_simulate` from the pipeline that a reload has put in force', async () => {
  const config = { source: { type: 'http', listen: 0 }, pipeline: 'old.json', sink: { type: 'stdout' } }
  const setting = (value) => ({ processors: [{ set: { field: 'by', value } }] })
  const dir = workspace({ 'lazaret.yaml': config, 'old.json': setting('old'), 'new.json': setting('new') })
  const { child, output } = startLazaret(dir, ['run'])
  const [, url] = await until(() => /"url":"([^"]+)/.exec(output.stderr))
  const simulate = (name) =>
    fetch(`${url}/_ingest/pipeline/${name}/_simulate`, { method: 'POST', body: '{"docs":[{"_source":{}}]}' })
  expect((await simulate('new')).status).toBe(404)

  writeFiles(dir, { 'lazaret.yaml': { ...config, pipeline: 'new.json' } })
  child.kill('SIGHUP')
  await until(() => output.stderr.includes('"reload":"applied"'))
  expect(await (await simulate('new')).json()).toMatchObject({ docs: [{ doc: { _source: { by: 'new' } } }] })
  expect((await simulate('old')).status).toBe(404)
})

// These need /dev/full, and util-linux's `script` for a terminal.
describe.runIf(process.platform === 'linux')('when its surroundings fail', () => {
  const LAZARET = '"$NODE" "$MAIN"'
  const env = { ...process.env, NODE: process.execPath, MAIN, SHELL: '/bin/sh' }
  const source = { type: 'file', path: 'in.log' }
  const project = (keys = {}) =>
    workspace({ 'lazaret.yaml': { source, sink: { type: 'file', path: 'out.json' }, ...keys }, 'in.log': 'a\n' })
  const shell = (cwd, line) => spawnSync('sh', ['-c', line], { cwd, env, encoding: 'utf8' })

  it('runs on with a log that cannot be written', () => {
    expect(shell(project(), `${LAZARET} run 2>/dev/full`).status).toBe(0)
  })

  it('says so when its data cannot be written', () => {
    expect(shell(project(), `${LAZARET} validate >/dev/full`)).toMatchObject({
      status: 1,
      stderr: 'lazaret: cannot write to standard output (ENOSPC)\n',
    })
  })

  it('reloads on SIGHUP while its terminal is open, and drains once it has closed', async () => {
    const dir = project({ source: { ...source, follow: true } })
    const read = (name) => (existsSync(join(dir, name)) ? readFileSync(join(dir, name), 'utf8') : '')
    const line = `echo $$ >pid; exec ${LAZARET} run --json >totals.json`
    const terminal = spawn('script', ['--quiet', '--command', line, '/dev/null'], { cwd: dir, env })
    onTestFinished(() => void terminal.kill('SIGKILL'))
    let screen = ''
    terminal.stdout.on('data', (text) => {
      screen += text
    })
    await until(() => read('out.json'))

    process.kill(Number(read('pid')), 'SIGHUP')
    await until(() => screen.includes('reloaded'))
    expect(read('totals.json')).toBe('')

    terminal.kill('SIGKILL')
    expect(JSON.parse(await until(() => read('totals.json')))).toMatchObject({ read: 1, delivered: 1 })
  })
})
