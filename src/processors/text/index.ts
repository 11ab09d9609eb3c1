import type { Processor } from '../../pipeline/processor.js'
import { bytesProcessor } from './bytes.js'
import { csvProcessor } from './csv.js'
import { dissectProcessor } from './dissect.js'
import { grokProcessor } from './grok.js'
import { gsubProcessor } from './gsub.js'
import { htmlStripProcessor } from './html-strip.js'
import { joinProcessor } from './join.js'
import { jsonProcessor } from './json.js'
import { kvProcessor } from './kv.js'
import { lowercaseProcessor } from './lowercase.js'
import { redactProcessor } from './redact.js'
import { splitProcessor } from './split.js'
import { trimProcessor } from './trim.js'
import { uppercaseProcessor } from './uppercase.js'
import { uriPartsProcessor } from './uri-parts.js'
import { urldecodeProcessor } from './urldecode.js'

export const textProcessors: readonly Processor[] = [
  bytesProcessor,
  csvProcessor,
  dissectProcessor,
  grokProcessor,
  gsubProcessor,
  htmlStripProcessor,
  joinProcessor,
  jsonProcessor,
  kvProcessor,
  lowercaseProcessor,
  redactProcessor,
  splitProcessor,
  trimProcessor,
  uppercaseProcessor,
  uriPartsProcessor,
  urldecodeProcessor,
]
