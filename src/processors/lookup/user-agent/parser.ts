import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { z } from 'zod'
import { ConfigError, messageOf } from '../../../support/errors.js'
import { lazy, lazyPackage } from '../../../support/lazy.js'
import { RegexSet } from './regex-set.js'

/** It reads the thousands of rules ten times faster than `yaml`, which the config needs for its line numbers. */
const yaml = lazyPackage<typeof import('js-yaml')>('js-yaml')

export interface Product {
  readonly name: string
  /** Major, minor, patch and build, as far as they are known. */
  readonly version: readonly string[]
}

export interface Agent {
  readonly browser: Product | undefined
  readonly os: Product | undefined
  readonly device: Product | undefined
}

type AgentParser = (text: string) => Agent

const rules = z.array(z.object({ regex: z.string() }).catchall(z.string())).default([])
const regexFile = z.object({ user_agent_parsers: rules, os_parsers: rules, device_parsers: rules })

/** Real agents are far shorter, and the time that the regexes take grows faster than the text. */
const LONGEST_AGENT = 2048

/** `keys` name the replacements for the first group, the second and so on. */
function productFinder(list: z.output<typeof rules>, keys: readonly string[]): (text: string) => Product | undefined {
  const set = new RegexSet(list.map((rule) => new RegExp(rule.regex, rule.regex_flag === 'i' ? 'i' : '')))
  return (text) => {
    const found = set.first(text)
    if (found === undefined) return undefined
    const { index, match } = found
    const [name, ...numbers] = keys.map((key, i) => {
      const replacement = list[index]![key]?.replace(/\$(\d)/g, (_, group: string) => match[Number(group)] ?? '')
      return (replacement ?? match[i + 1] ?? '').trim()
    })
    const known = numbers.indexOf('')
    return name ? { name, version: known < 0 ? numbers : numbers.slice(0, known) } : undefined
  }
}

/** Reads a regex file in the format of the ua-parser project. */
export function loadParser(path: string): AgentParser {
  try {
    const file = regexFile.parse(yaml().load(readFileSync(path, 'utf8'), { schema: yaml().FAILSAFE_SCHEMA }))
    const versions = ['v1_replacement', 'v2_replacement', 'v3_replacement', 'v4_replacement']
    const browser = productFinder(file.user_agent_parsers, ['family_replacement', ...versions])
    const os = productFinder(file.os_parsers, ['os_replacement', ...versions.map((key) => `os_${key}`)])
    const device = productFinder(file.device_parsers, ['device_replacement'])
    return (whole) => {
      const text = whole.slice(0, LONGEST_AGENT)
      return { browser: browser(text), os: os(text), device: device(text) }
    }
  } catch (error) {
    const reason = error instanceof z.ZodError ? 'it is not laid out as one' : messageOf(error)
    throw new ConfigError(`cannot use ${path} as a ua-parser regex file: ${reason}`)
  }
}

export const standardParser = lazy(() => loadParser(createRequire(import.meta.url).resolve('uap-core/regexes.yaml')))
