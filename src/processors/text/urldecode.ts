import { z } from 'zod'
import { defineProcessor } from '../../pipeline/processor.js'
import { type Failure, failed, quoted } from '../../record/failure.js'
import { mappingOptions } from '../reading.js'
import { mapStrings } from './options.js'
import { BROKEN_ESCAPE, percentDecode } from './percent-encoding.js'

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
