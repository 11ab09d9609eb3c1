import { bigDecimalClasses } from './big-decimal.js'
import { bigIntegerClass } from './big-integer.js'
import { byteClasses } from './bytes.js'
import { characterClass } from './character.js'
import { collectionClasses } from './collection.js'
import { collectorsClass } from './collectors.js'
import type { JavaClass } from './declare.js'
import { functionClasses } from './functions.js'
import { ingestClasses } from './ingest.js'
import { listClasses } from './list.js'
import { mapClasses } from './map.js'
import { mathClasses } from './math.js'
import { numberClasses } from './numbers.js'
import { objectClasses } from './object.js'
import { optionalClasses } from './optional.js'
import { queueClasses } from './queues.js'
import { regexClasses } from './regex.js'
import { streamClasses } from './stream.js'
import { stringClasses } from './string.js'
import { textBuilderClasses } from './text-builders.js'
import { dateTimeClasses } from './time/date-times.js'
import { durationClasses } from './time/duration.js'
import { fieldClasses } from './time/fields.js'
import { formatterClasses } from './time/formatter.js'
import { zoneClasses } from './time/zones.js'

/** All that a script can reach. A call tries classes in this order, so the common and the specific come first. */
export function allowlist(): JavaClass[] {
  return [
    ...stringClasses(),
    ...listClasses(),
    ...mapClasses(),
    ...collectionClasses(),
    ...queueClasses(),
    ...numberClasses(),
    characterClass(),
    ...textBuilderClasses(),
    ...regexClasses(),
    ...streamClasses(),
    collectorsClass(),
    ...optionalClasses(),
    ...functionClasses(),
    ...mathClasses(),
    ...byteClasses(),
    bigIntegerClass(),
    ...bigDecimalClasses(),
    ...dateTimeClasses(),
    ...durationClasses(),
    ...zoneClasses(),
    ...formatterClasses(),
    ...fieldClasses(),
    ...ingestClasses(),
    ...objectClasses(),
  ]
}
