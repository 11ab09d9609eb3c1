import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, it } from 'vitest'
import { packagePath } from '../../src/support/package.js'
import { workspace } from '../support/cli.js'

const node = (...args) => promisify(execFile)(process.execPath, args, { cwd: workspace() })
const example = (name, ...args) =>
  node(packagePath('node_modules/tsx/dist/cli.mjs'), packagePath(`examples/library/${name}`), ...args)

it('runs a processor and a sink of its own on a Readable', async () => {
  const { stdout, stderr } = await example('objects.ts')
  expect(stdout).toBe('{"service":"ca"}\n')
  expect(stderr).toContain('read: 2, delivered: 1, dropped: 0, quarantined: 1')
})

it('runs a topology on a file', async () => {
  const { stdout, stderr } = await example('topology.ts', packagePath('examples/quickstart/orders.log'))
  expect(stdout).toContain('"slow":true')
  expect(stderr).toContain('read: 200, delivered: 182, dropped: 0, quarantined: 18')
})

it('loads with require, and leaves the process alone', async () => {
  const program = `
    const { customStage } = require(${JSON.stringify(packagePath('dist/lib/index.js'))})
    customStage({ name: 'mine', run() {} })
    console.log(process.listenerCount('uncaughtException') + process.listenerCount('unhandledRejection'))`
  expect((await node('--eval', program)).stdout).toBe('0\n')
})
