import { readdirSync, readFileSync } from 'node:fs'
import { packagePath } from '../../src/support/package.js'

const markdownIn = (folder) =>
  readdirSync(packagePath(folder), { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `${folder}/${name}`)

export const PAGES = ['README.md', ...markdownIn('docs'), ...markdownIn('examples')].map((path) => ({
  path,
  text: readFileSync(packagePath(path), 'utf8').replaceAll('\r\n', '\n'),
}))

/** Each fenced block in that language, with where it is. */
export function codeBlocks(language) {
  return PAGES.flatMap(({ path, text }) =>
    [...text.matchAll(/^```(\w*)\n([\s\S]*?)^```$/gm)]
      .filter(([, name]) => name === language)
      .map((match) => ({ place: `${path}:${text.slice(0, match.index).split('\n').length}`, code: match[2] })),
  )
}
