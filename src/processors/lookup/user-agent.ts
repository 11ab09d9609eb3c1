import { z } from 'zod'
import { defineProcessor, type Step } from '../../pipeline/processor.js'
import type { Fields } from '../../record/value.js'
import { under } from '../../support/errors.js'
import { memoize } from '../../support/memoize.js'
import { filePath } from '../../support/options.js'
import { ignoreMissing, mapValue, sourceField, wrongType } from '../reading.js'
import { loadParser, standardParser } from './user-agent/parser.js'
import { ecsShape, flatShape } from './user-agent/shapes.js'

// biome-ignore format: a list of names
const PROPERTIES = ['name', 'version', 'os', 'device', 'original', 'major', 'minor', 'patch', 'build', 'os_name', 'os_major', 'os_minor'] as const

const CACHED_AGENTS = 5000
const LONGEST_CACHED_AGENT = 1024

/** Later processors may change the result, so each record gets its own. */
function copyOf(shape: Fields): Fields {
  const copy = { ...shape }
  if (typeof copy.os === 'object') copy.os = { ...(copy.os as Fields) }
  if (typeof copy.device === 'object') copy.device = { ...(copy.device as Fields) }
  return copy
}

export const userAgentProcessor = defineProcessor({
  name: 'user_agent',
  summary: 'Finds the browser, operating system and device in a `User-Agent` header, with the regexes of uap-core.',
  options: z.object({
    field: sourceField,
    target_field: z.string().default('user_agent').describe('Where the result goes.'),
    regex_file: filePath.optional().describe("The path of your own regexes, in ua-parser's format."),
    properties: z
      .array(z.string().toLowerCase().pipe(z.enum(PROPERTIES)))
      .default([...PROPERTIES])
      .describe('The parts to write.'),
    extract_device_type: z
      .boolean()
      .default(false)
      .describe('Add `device.type`: `Desktop`, `Phone`, `Tablet`, `Robot` or `Other`.'),
    ecs: z.boolean().default(true).describe('`false` gives the flat fields of version 6, such as `os_name`.'),
    ignore_missing: ignoreMissing,
  }),
  create(options, context): Step {
    const path = options.regex_file
    const parse = path === undefined ? standardParser() : under(['regex_file'], () => loadParser(path))
    if (path !== undefined) context.needsBudget()
    const wanted = new Set<string>(options.properties)
    const describe = (text: string): Fields => {
      const shape = options.ecs ? ecsShape(text, parse(text), options.extract_device_type) : flatShape(parse(text))
      // Emptied and not left out, so that all results have one shape and are quick to copy.
      for (const key in shape) if (!wanted.has(key)) shape[key] = undefined
      return shape
    }
    const cached = memoize(describe, CACHED_AGENTS, LONGEST_CACHED_AGENT)
    return mapValue(options, (value) =>
      typeof value === 'string' ? copyOf(cached(value)) : wrongType(options.field, value, 'string'),
    )
  },
})
