import { z } from 'zod'
import { defineProcessor } from '../../pipeline/processor.js'
import { type Failure, failed, quoted } from '../../record/failure.js'
import { mappingOptions } from '../reading.js'
import { mapStrings } from './options.js'

export const BROKEN_ESCAPE = /%(?![\da-fA-F]{2})/
/** Only escapes that are broken or beyond ASCII can make `decodeURIComponent` throw. */
const HARD_ESCAPE = /%(?![0-7][\da-fA-F])/
/** Java gives one replacement character for an encoded surrogate, where the web standard gives one for each byte. */
const ENCODED_SURROGATE = /%ed%[ab].(?:%[89ab].)?/gi

/** Decodes `%XX` escapes as UTF-8. As in the engines, bytes that are not UTF-8 become U+FFFD. */
export function percentDecode(text: string): string {
  if (!text.includes('%')) return text
  if (!HARD_ESCAPE.test(text)) return decodeURIComponent(text)
  return text
    .replace(ENCODED_SURROGATE, '\ufffd')
    .replace(/(?:%[\da-fA-F]{2})+/g, (escapes) => Buffer.from(escapes.replaceAll('%', ''), 'hex').toString())
}

function urlDecode(text: string): string | Failure {
  if (BROKEN_ESCAPE.test(text))
    return failed('InvalidEncoding', `a % is not followed by two hexadecimal digits in ${quoted(text)}`)
  return percentDecode(text.replaceAll('+', ' '))
}

export const urldecodeProcessor = defineProcessor({
  name: 'urldecode',
  summary: 'Decodes `%XX` escapes and `+` in a string, or in each string in a list.',
  options: z.object(mappingOptions),
  create: (options) => mapStrings(options, urlDecode),
})
