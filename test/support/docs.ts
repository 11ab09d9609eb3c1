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

/** The fenced blocks of a page, with where each is. One in a list loses its indentation. */
export function blocksOf({ path, text }) {
  return [...text.matchAll(/^( *)```(\w*)\n([\s\S]*?)^\1```$/gm)].map(({ 1: indent, 2: language, 3: code, index }) => ({
    place: `${path}:${text.slice(0, index).split('\n').length}`,
    language,
    code: code.replace(new RegExp(`^${indent}`, 'gm'), ''),
  }))
}

export function codeBlocks(language) {
  return PAGES.flatMap(blocksOf).filter((block) => block.language === language)
}
