import { z } from 'zod'
import { compileGrokSearch, grokDefinitions } from '../../languages/grok/grok.js'
import type { Matcher } from '../../languages/grok/matcher.js'
import { defineProcessor, type Step } from '../../pipeline/processor.js'
import { field } from '../../record/field.js'
import { ConfigError, under } from '../../support/errors.js'
import { fieldOption } from '../field-options.js'
import { sourceField, withString } from '../reading.js'
import { patternDefinitions } from './options.js'

interface Rule {
  readonly matcher: Matcher
  readonly label: string
}

interface Span {
  readonly start: number
  readonly end: number
  readonly label: string
}

function findSpans(text: string, rules: readonly Rule[]): Span[] {
  const spans: Span[] = []
  for (const { matcher, label } of rules) {
    for (let match = matcher.exec(text); match !== null; ) {
      const { index: start } = match
      const end = start + match[0].length
      if (end > start) spans.push({ start, end, label })
      match = matcher.exec(text, end > start ? end : end + ((text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1))
    }
  }
  return spans.sort((a, b) => a.start - b.start)
}

/** Matches that overlap or touch become one, under the label of the longest. */
function replaceSpans(text: string, spans: readonly Span[]): string {
  let result = ''
  let end = 0
  for (let i = 0; i < spans.length; ) {
    let longest = spans[i]!
    result += text.slice(end, longest.start)
    for (end = longest.end; i < spans.length && spans[i]!.start <= end; i++) {
      const span = spans[i]!
      if (span.end - span.start > longest.end - longest.start) longest = span
      end = Math.max(end, span.end)
    }
    result += longest.label
  }
  return result + text.slice(end)
}

export const redactProcessor = defineProcessor({
  name: 'redact',
  summary: 'Hides the text that grok patterns match, leaving the name of the capture in its place.',
  options: z.object({
    field: sourceField,
    patterns: z
      .array(z.string())
      .min(1, 'the list of patterns cannot be empty; add a pattern')
      .describe('Grok expressions such as `%{IP:client}`. Every match of each is replaced.'),
    pattern_definitions: patternDefinitions,
    prefix: z.string().default('<').describe('What goes before the name.'),
    suffix: z.string().default('>').describe('What goes after the name.'),
    ignore_missing: z.boolean().default(true).describe('Do nothing when `field` is missing or null.'),
    trace_redact: z.boolean().default(false).describe('Set `_ingest._redact._is_redacted` when anything was hidden.'),
    skip_if_unlicensed: z.boolean().default(false).describe('Has no effect: the text is always redacted.'),
  }),
  create(options, context): Step {
    const definitions = under(['pattern_definitions'], () => grokDefinitions(options.pattern_definitions, true))
    const rules = options.patterns.map((pattern, i) =>
      under(['patterns', i], (): Rule => {
        const { matcher, captures } = compileGrokSearch(pattern, definitions)
        if (captures[0] === undefined)
          throw new ConfigError('the pattern names no capture; add one, as in %{IP:client}')
        return { matcher, label: options.prefix + captures[0].field + options.suffix }
      }),
    )
    const target = fieldOption(options, 'field')
    const trace = options.trace_redact ? field('_ingest._redact._is_redacted') : undefined
    context.needsBudget()
    return withString(options, (text, record) => {
      const spans = findSpans(text, rules)
      if (spans.length === 0) return undefined
      return target.set(record, replaceSpans(text, spans)) ?? trace?.set(record, true)
    })
  },
})
