import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join, relative, sep } from 'node:path'
import { expect, it } from 'vitest'
import { packagePath } from '../../src/support/package.js'

/** A folder of src/ may import only from earlier layers. The linter refuses cycles between files. */
const LAYERS = [
  ['support'],
  ['record', 'cluster', 'listener'],
  ['languages', 'governance', 'documents'],
  ['pipeline', 'flow'],
  ['enrich', 'dead-letters', 'kafka'],
  ['processors'],
  ['stages', 'simulate'],
  ['sources', 'sinks'],
  ['config'],
  ['topology'],
  ['fixtures'],
  ['telemetry'],
  ['recovery'],
  ['console', 'library'],
  ['cli', 'index.ts'],
]

it('has imports that point one way', () => {
  const root = packagePath('src')
  const folderOf = (path) => path.split(sep)[0]
  const layerOf = (path) => LAYERS.findIndex((layer) => layer.includes(folderOf(path)))
  const files = readdirSync(root, { recursive: true }).filter((name) => /\.tsx?$/.test(name))
  expect(files.filter((file) => layerOf(file) < 0)).toEqual([])
  const upward = files.flatMap((file) =>
    [...readFileSync(join(root, file), 'utf8').matchAll(/(?:from |import\()'(\.[^']+)'/g)]
      .map(([, specifier]) => relative(root, join(root, dirname(file), specifier)))
      .filter((target) => folderOf(target) !== folderOf(file) && layerOf(target) >= layerOf(file))
      .map((target) => `${file} imports ${target}`),
  )
  expect(upward).toEqual([])
})
