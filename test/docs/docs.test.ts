import { existsSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { Ajv } from 'ajv'
import addFormats from 'ajv-formats'
import { describe, expect, it, vi } from 'vitest'
import { parse } from 'yaml'
import { GENERATED } from '../../scripts/docs/generated.js'
import { loadConfig } from '../../src/config/load.js'
import { configSchema } from '../../src/config/schema.js'
import { packagePath } from '../../src/support/package.js'
import { lazaret, workspace } from '../support/cli.js'
import { codeBlocks, PAGES } from '../support/docs.js'

it.for(Object.keys(GENERATED))('%s is up to date; `npm run docs` writes it', (path) => {
  expect(readFileSync(packagePath(path), 'utf8').replaceAll('\r\n', '\n')).toBe(GENERATED[path]())
})

describe('configs in the docs', () => {
  const blocks = codeBlocks('yaml').map(({ place, code }) => ({ place, code, value: parse(code) }))
  const configs = blocks.filter(({ value }) => Object.keys(value).some((key) => key in configSchema.shape))
  const matchesSchema = addFormats(new Ajv({ strict: false })).compile(JSON.parse(GENERATED['lazaret.schema.json']()))
  const ends = { source: { type: 'stdin' }, sink: { type: 'stdout' } }

  it('are found', () => expect(configs.length).toBeGreaterThan(5))

  it.for(configs)('$place is valid, for lazaret and for editors', ({ code, value }) => {
    for (const [, name] of code.matchAll(/\$\{(\w+)\}/g)) {
      vi.stubEnv(
        name,
        name.endsWith('URL') ? 'postgres://db/lazaret' : Buffer.from(name.padEnd(32).slice(0, 32)).toString('base64'),
      )
    }
    const config = { ...ends, ...value }
    expect(() => loadConfig(join(workspace({ 'lazaret.yaml': config }), 'lazaret.yaml'))).not.toThrow()
    vi.unstubAllEnvs()
    expect(matchesSchema(config) || matchesSchema.errors).toBe(true)
  })
})

it('uses only commands and flags that exist', async () => {
  const flagsByCommand = new Map()
  const inProse = PAGES.flatMap(({ text }) => text.match(/(?<=`)lazaret [^`\n]+(?=`)/g) ?? [])
  // The spans of a trace are named like commands.
  const commands = inProse.filter((words) => !/^lazaret (batch|quarantine)$/.test(words))
  for (const code of [...commands, ...codeBlocks('sh').map(({ code }) => code)]) {
    for (const [, command, rest] of code
      .replaceAll('\\\n', ' ')
      .matchAll(/(?:^|npx |\| )lazaret ((?:dlq )?[a-z]+)([^|#\n]*)/gm)) {
      flagsByCommand.set(command, [...(flagsByCommand.get(command) ?? []), ...(rest.match(/(?<= )--[a-z-]+/g) ?? [])])
    }
  }
  expect(flagsByCommand.size).toBeGreaterThan(5)
  for (const [command, flags] of flagsByCommand) {
    const { stdout } = await lazaret(workspace(), [...command.split(' '), '--help'])
    expect(stdout).toContain(`Usage: lazaret ${command}`)
    for (const flag of flags) expect(stdout, `lazaret ${command}`).toContain(flag)
  }
})

it('links only to files that exist', () => {
  const broken = PAGES.flatMap(({ path, text }) =>
    [...text.replace(/^```[\s\S]*?^```$|`[^`\n]*`/gm, '').matchAll(/\]\((?!https?:|#)([^)#]+)/g)]
      .filter(([, target]) => !existsSync(packagePath(join(dirname(path), target))))
      .map(([, target]) => `${path}: ${target}`),
  )
  expect(broken).toEqual([])
})

it.for(['quickstart', 'payments'])('has a valid %s example', async (name) => {
  const { stderr, status } = await lazaret(workspace(), [
    'validate',
    '--config',
    packagePath(`examples/${name}/lazaret.yaml`),
  ])
  expect({ stderr, status }).toEqual({ stderr: '', status: 0 })
})
