import { appendProcessor } from '../processors/fields/append.js'
import { convertProcessor } from '../processors/fields/convert.js'
import { copyProcessor } from '../processors/fields/copy.js'
import { dotExpanderProcessor } from '../processors/fields/dot-expander.js'
import { dropProcessor } from '../processors/fields/drop.js'
import { failProcessor } from '../processors/fields/fail.js'
import { foreachProcessor } from '../processors/fields/foreach.js'
import { pipelineProcessor } from '../processors/fields/pipeline.js'
import { removeProcessor } from '../processors/fields/remove.js'
import { removeByPatternProcessor } from '../processors/fields/remove-by-pattern.js'
import { renameProcessor } from '../processors/fields/rename.js'
import { rerouteProcessor } from '../processors/fields/reroute.js'
import { setProcessor } from '../processors/fields/set.js'
import { sortProcessor } from '../processors/fields/sort.js'
import { terminateProcessor } from '../processors/fields/terminate.js'
import { communityIdProcessor } from '../processors/lookup/community-id.js'
import { enrichProcessor } from '../processors/lookup/enrich.js'
import { fingerprintProcessor } from '../processors/lookup/fingerprint.js'
import { geoipProcessor, ipLocationProcessor } from '../processors/lookup/geoip.js'
import { networkDirectionProcessor } from '../processors/lookup/network-direction.js'
import { registeredDomainProcessor } from '../processors/lookup/registered-domain.js'
import { userAgentProcessor } from '../processors/lookup/user-agent.js'
import { script as scriptProcessor } from '../processors/script/script.js'
import { bytesProcessor } from '../processors/text/bytes.js'
import { csvProcessor } from '../processors/text/csv.js'
import { dissectProcessor } from '../processors/text/dissect.js'
import { grokProcessor } from '../processors/text/grok.js'
import { gsubProcessor } from '../processors/text/gsub.js'
import { htmlStripProcessor } from '../processors/text/html-strip.js'
import { joinProcessor } from '../processors/text/join.js'
import { jsonProcessor } from '../processors/text/json.js'
import { kvProcessor } from '../processors/text/kv.js'
import { lowercaseProcessor } from '../processors/text/lowercase.js'
import { redactProcessor } from '../processors/text/redact.js'
import { splitProcessor } from '../processors/text/split.js'
import { trimProcessor } from '../processors/text/trim.js'
import { uppercaseProcessor } from '../processors/text/uppercase.js'
import { uriPartsProcessor } from '../processors/text/uri-parts.js'
import { urldecodeProcessor } from '../processors/text/urldecode.js'
import { dateProcessor } from '../processors/time/date.js'
import { dateIndexNameProcessor } from '../processors/time/date-index-name.js'
import { processorStage } from './ingest-pipeline.js'

export const append = processorStage(appendProcessor)
export const bytes = processorStage(bytesProcessor)
/** The `pipeline` processor, named so that it does not clash with `stream.pipeline`. */
export const callPipeline = processorStage(pipelineProcessor)
export const communityId = processorStage(communityIdProcessor)
export const convert = processorStage(convertProcessor)
export const copy = processorStage(copyProcessor)
export const csv = processorStage(csvProcessor)
export const date = processorStage(dateProcessor)
export const dateIndexName = processorStage(dateIndexNameProcessor)
export const dissect = processorStage(dissectProcessor)
export const dotExpander = processorStage(dotExpanderProcessor)
export const drop = processorStage(dropProcessor)
export const enrich = processorStage(enrichProcessor)
export const fail = processorStage(failProcessor)
export const fingerprint = processorStage(fingerprintProcessor)
export const foreach = processorStage(foreachProcessor)
export const geoip = processorStage(geoipProcessor)
export const grok = processorStage(grokProcessor)
export const gsub = processorStage(gsubProcessor)
export const htmlStrip = processorStage(htmlStripProcessor)
export const ipLocation = processorStage(ipLocationProcessor)
export const join = processorStage(joinProcessor)
export const json = processorStage(jsonProcessor)
export const kv = processorStage(kvProcessor)
export const lowercase = processorStage(lowercaseProcessor)
export const networkDirection = processorStage(networkDirectionProcessor)
export const redact = processorStage(redactProcessor)
export const registeredDomain = processorStage(registeredDomainProcessor)
export const remove = processorStage(removeProcessor)
export const removeByPattern = processorStage(removeByPatternProcessor)
export const rename = processorStage(renameProcessor)
export const reroute = processorStage(rerouteProcessor)
export const script = processorStage(scriptProcessor)
export const set = processorStage(setProcessor)
export const sort = processorStage(sortProcessor)
export const split = processorStage(splitProcessor)
export const terminate = processorStage(terminateProcessor)
export const trim = processorStage(trimProcessor)
export const uppercase = processorStage(uppercaseProcessor)
export const uriParts = processorStage(uriPartsProcessor)
export const urldecode = processorStage(urldecodeProcessor)
export const userAgent = processorStage(userAgentProcessor)
