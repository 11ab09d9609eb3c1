import { execFile, spawn } from 'node:child_process'
import { appendFileSync, cpSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, it, onTestFinished } from 'vitest'
import { packagePath } from '../../src/support/package.js'
import { until, workspace, writeFiles } from '../support/cli.js'
import { codeBlocks } from '../support/docs.js'

const run = (cwd, program, ...args) =>
  promisify(execFile)(program, args, { cwd }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`)
  })

it('installs from its tarball, and serves the command, the console and a typed library', async () => {
  const compilerOptions = {
    strict: true,
    module: 'nodenext',
    target: 'es2022',
    types: ['node'],
    rootDir: '.',
    outDir: 'built',
  }
  const project = workspace({ 'package.json': { type: 'module' }, 'tsconfig.json': { compilerOptions } })
  await run(packagePath(''), 'npm', 'pack', '--ignore-scripts', '--pack-destination', project)
  const tarball = readdirSync(project).find((name) => name.endsWith('.tgz'))
  await run(project, 'npm', 'install', '--prefer-offline', `./${tarball}`, 'zod@4', '@types/node@20')

  cpSync(packagePath('examples/quickstart'), project, { recursive: true })
  const { stdout: totals } = await run(project, 'npx', 'lazaret', 'run', '--json')
  expect(JSON.parse(totals)).toEqual({ read: 200, delivered: 172, dropped: 10, quarantined: 18 })
  expect((await run(project, 'npx', 'lazaret', 'dlq', 'export')).stdout.trimEnd().split('\n')).toHaveLength(18)

  appendFileSync(join(project, 'lazaret.yaml'), 'recovery: { listen: 0 }\n')
  const recover = spawn(join(project, 'node_modules/.bin/lazaret'), ['recover'], { cwd: project })
  onTestFinished(() => void recover.kill('SIGKILL'))
  let log = ''
  recover.stderr.on('data', (text) => {
    log += text
  })
  const [, url] = await until(() => /"url":"([^"]+)/.exec(log))
  for (const path of ['/', '/console.js', '/console.css']) expect((await fetch(url + path)).status, path).toBe(200)

  cpSync(packagePath('examples/library'), project, { recursive: true })
  const whole = codeBlocks('ts').filter(({ code }) => code.includes("from 'lazaret'"))
  expect(whole.length).toBeGreaterThan(0)
  writeFiles(project, Object.fromEntries(whole.map(({ place, code }) => [`${place.replace(/\W/g, '-')}.ts`, code])))
  await run(project, packagePath('node_modules/.bin/tsc'))

  const fresh = workspace()
  const topology = await run(fresh, process.execPath, join(project, 'built/topology.js'), join(project, 'orders.log'))
  expect(topology.stderr).toContain('read: 200, delivered: 182, dropped: 0, quarantined: 18')
  expect(topology.stdout).toContain('"slow":true')
  const objects = await run(fresh, process.execPath, join(project, 'built/objects.js'))
  expect(objects.stdout).toBe('{"service":"ca"}\n')
  expect(objects.stderr).toContain('quarantined: 1')
})
