import type * as Entities from 'entities/decode'
import { z } from 'zod'
import { matchAt } from '../../languages/regex/match-at.js'
import { defineProcessor, type Step } from '../../pipeline/processor.js'
import { lazyPackage } from '../../support/lazy.js'
import { mappingOptions } from '../reading.js'
import { mapStrings } from './options.js'

const entities = lazyPackage<typeof Entities>('entities/decode')

/** These leave nothing behind. Any other tag leaves a line break, so that the words around it stay apart. */
const INLINE_TAG =
  /^(?:[abiqsu]|abbr|acronym|basefont|bdo|big|cite|code|dfn|em|font|img|input|kbd|label|samp|select|small|span|strike|strong|su[bp]|textarea|tt|var)$/
const TAG_START = /<(\/?)\s*([:_\p{ID_Start}][-.:\p{ID_Continue}]*)(\s*)/uy
const DECLARATION = /<![^<>]*>|<\?[^<>]*[?/]>/y
const ATTRIBUTE_STOP = /[<>]|=\s*["']/g
const ENTITY = /&#(\d{1,7});|&#[xX]([\da-fA-F]{1,6});|&\w{2,32};/g
const RAW_TEXT_END = new Map([
  ['script', /<!--|<\/\s*script\s*>/gi],
  ['style', /<!--|<\/\s*style\s*>/gi],
])

function decodeEntities(text: string): string {
  if (!text.includes('&')) return text
  const decoded = text.replace(ENTITY, (entity, decimal?: string, hex?: string) => {
    if (entity[1] !== '#') return entity === '&nbsp;' ? ' ' : entities().decodeHTMLStrict(entity)
    const code = Number(decimal ?? `0x${hex}`)
    return code > 0x10ffff ? entity : String.fromCodePoint(code)
  })
  // Two entities can make a surrogate pair, and one alone is no character.
  return text.isWellFormed() ? decoded.toWellFormed() : decoded
}

/**
 * The engines strip by Lucene's rules, where an HTML parser would mend the markup first. It reads forwards only, so that
 * its time is linear whatever is left unclosed.
 */
class Stripper {
  private at = 0

  constructor(private readonly html: string) {}

  text(): string {
    const { html } = this
    let text = ''
    for (let open = html.indexOf('<'); open >= 0; open = html.indexOf('<', this.at)) {
      text += decodeEntities(html.slice(this.at, open))
      this.at = open
      text += this.markup()
    }
    return text + decodeEntities(html.slice(this.at))
  }

  /** Moves past `end`, or to the end of the text, and gives what lay before it. */
  private until(end: string, from: number): string {
    const found = this.html.indexOf(end, from)
    this.at = found < 0 ? this.html.length : found + end.length
    return this.html.slice(from, found < 0 ? undefined : found)
  }

  private markup(): string {
    const { html, at } = this
    if (html.startsWith('<![CDATA[', at)) return this.until(']]>', at + 9)
    if (html.startsWith('<!--', at)) this.until('-->', at + 4)
    else if (matchAt(DECLARATION, html, at) !== null) this.at = DECLARATION.lastIndex
    else return this.tag()
    return ''
  }

  private tag(): string {
    const { html, at: start } = this
    const [opening = '<', slash, name, space] = matchAt(TAG_START, html, start) ?? []
    this.at += opening.length
    if (name === undefined) return opening
    if (this.at === html.length) return ''
    if (slash === '' && space !== '') this.skipAttributes()
    else if (slash === '' && html.startsWith('/>', this.at)) this.at++
    if (html[this.at] !== '>') return decodeEntities(html.slice(start, this.at))
    const isStart = slash === '' && html[this.at - 1] !== '/'
    this.at++
    const tag = name.toLowerCase()
    const rawTextEnd = isStart ? RAW_TEXT_END.get(tag) : undefined
    if (rawTextEnd !== undefined) return this.skipRawText(rawTextEnd)
    return INLINE_TAG.test(tag) ? '' : '\n'
  }

  /** Stops at a `<` or `>` outside quotes, or at the end. */
  private skipAttributes(): void {
    for (;;) {
      const stop = matchAt(ATTRIBUTE_STOP, this.html, this.at)
      this.at = stop?.index ?? this.html.length
      if (stop === null || stop[0].length === 1) return
      this.at += stop[0].length
      this.at = Math.max(this.at, this.html.indexOf(stop[0].at(-1)!, this.at) + 1)
    }
  }

  private skipRawText(end: RegExp): string {
    for (let found = matchAt(end, this.html, this.at); found !== null; found = matchAt(end, this.html, this.at)) {
      this.at = end.lastIndex
      if (found[0] !== '<!--') return '\n'
      this.until('-->', this.at)
    }
    this.at = this.html.length
    return ''
  }
}

export const htmlStripProcessor = defineProcessor({
  name: 'html_strip',
  summary: 'Removes HTML tags from a string, or from each string in a list, and decodes its entities.',
  options: z.object(mappingOptions),
  create(options): Step {
    entities()
    return mapStrings(options, (text) => (text.includes('<') && text.includes('>') ? new Stripper(text).text() : text))
  },
})
