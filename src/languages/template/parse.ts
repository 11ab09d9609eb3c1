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

/** Parses Mustache. Partials and inheritance are refused, since a pipeline has no files to include. */
export function parseTemplate(text: string): Part[] {
  const top: Part[] = []
  const sections: { section: Section; at: number }[] = []
  let [open, close] = ['{{', '}}']
  for (let at = 0; at < text.length; ) {
    const parts = sections.at(-1)?.section.body ?? top
    const start = text.indexOf(open, at)
    if (start !== at) parts.push({ type: 'text', text: text.slice(at, start < 0 ? undefined : start) })
    if (start < 0) break
    const inside = start + open.length
    const closer = text[inside] === '{' ? `}${close}` : close
    const end = text.indexOf(closer, inside)
    if (end < 0) throw mistake(`needs a closing ${closer} for the tag`, start)
    at = end + closer.length
    const sigil = /^[{&#^/!=><$%]?/.exec(text.slice(inside, end))![0]
    const name = text.slice(inside + sigil.length, end).trim()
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
