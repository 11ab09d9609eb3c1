import { ConfigError } from '../../support/errors.js'

export type Part =
  | { type: 'text'; text: string }
  | { type: 'variable'; name: string; escaped: boolean }
  | { type: 'section'; name: string; inverted: boolean; body: Part[] }

type Section = Extract<Part, { type: 'section' }>

const MAX_NESTING = 32

function mistake(problem: string, at: number): ConfigError {
  return new ConfigError(`the template ${problem} at character ${at + 1}`)
}

/** A section's tag that is alone on its line takes the line with it. An opening tag always takes a line break after it. */
function spanOfSectionTag(text: string, start: number, end: number, opens: boolean): [start: number, end: number] {
  let lineStart = start
  while (text[lineStart - 1] === ' ' || text[lineStart - 1] === '\t') lineStart--
  const isFirst = lineStart === 0 || text[lineStart - 1] === '\n'
  const lineBreak = /^\r?\n/.exec(text.slice(end, end + 2))?.[0].length ?? 0
  if (lineBreak === 0 || !(isFirst || opens)) return [start, end]
  return [isFirst ? lineStart : start, end + lineBreak]
}

/** Parses Mustache. Partials and inheritance are refused, since a pipeline has no files to include. */
export function parseTemplate(text: string): Part[] {
  const top: Part[] = []
  const sections: { section: Section; at: number }[] = []
  let [open, close] = ['{{', '}}']
  for (let at = 0; at < text.length; ) {
    const parts = sections.at(-1)?.section.body ?? top
    const start = text.indexOf(open, at)
    if (start < 0) {
      parts.push({ type: 'text', text: text.slice(at) })
      break
    }
    const inside = start + open.length
    const closer = text[inside] === '{' ? `}${close}` : close
    const end = text.indexOf(closer, inside)
    if (end < 0) throw mistake(`needs a closing ${closer} for the tag`, start)
    const sigil = /^[{&#^/!=><$%?]?/.exec(text.slice(inside, end))![0]
    const name = text.slice(inside + sigil.length, end).trim()
    const after = end + closer.length
    const [from, to] = /[#^/]/.test(sigil) ? spanOfSectionTag(text, start, after, sigil !== '/') : [start, after]
    if (from > at) parts.push({ type: 'text', text: text.slice(at, from) })
    at = to
    if (sigil === '!') continue
    if (name === '') throw mistake('needs a field name in the tag', start)
    if (sigil === '' || sigil === '{' || sigil === '&') parts.push({ type: 'variable', name, escaped: sigil === '' })
    else if (sigil === '#' || sigil === '^') {
      if (sections.length === MAX_NESTING) throw mistake(`nests more than ${MAX_NESTING} sections`, start)
      const section: Section = { type: 'section', name, inverted: sigil === '^', body: [] }
      parts.push(section)
      sections.push({ section, at: start })
    } else if (sigil === '/') {
      if (sections.pop()?.section.name !== name)
        throw mistake(`closes "${name}", which is not the open section,`, start)
    } else if (sigil === '=') {
      const markers = /^(\S+)\s+(\S+?)\s*=$/.exec(name)
      if (markers === null) throw mistake('needs two markers, as in {{=<% %>=}},', start)
      ;[open, close] = [markers[1]!, markers[2]!]
    } else throw mistake(`cannot use ${open}${sigil}; write the text in place`, start)
  }
  const unclosed = sections.at(-1)
  if (unclosed !== undefined) throw mistake(`needs {{/${unclosed.section.name}}} for the section`, unclosed.at)
  return top
}
