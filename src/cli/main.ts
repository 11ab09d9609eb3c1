#!/usr/bin/env node
import { readdirSync, readFileSync } from 'node:fs'
import { parseJson } from '../record/json-reader.js'
import { jsonText } from '../record/json-writer.js'
import type { Fields } from '../record/value.js'
import { simulate } from '../simulate/simulate.js'

const [, , , , folder, ...files] = process.argv
const read = (path: string): Fields => parseJson(readFileSync(path, 'utf8')) as Fields
const pipelines = new Map(readdirSync(folder!).map((name) => [name.replace(/\.json$/, ''), read(`${folder}/${name}`)]))
for (const file of files) {
  const response = await simulate(read(file), { pipelines }).catch((error: Error) => ({
    error: { reason: error.message },
  }))
  console.log(jsonText(response))
}
