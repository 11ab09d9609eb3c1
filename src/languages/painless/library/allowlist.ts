import { arrayClasses } from './arrays.js'
import { bigDecimalClasses } from './big-decimal.js'
import { bigIntegerClass } from './big-integer.js'
import { byteClasses } from './bytes.js'
import { characterClass } from './character.js'
import { cidrClass } from './cidr.js'
import { collectionClasses } from './collection.js'
import { collectorsClass } from './collectors.js'
import type { JavaClass } from './declare.js'
import { functionClasses } from './functions.js'
import { jsonClass } from './json.js'
import { listClasses } from './list.js'
import { localeClass } from './locale.js'
import { mapClasses } from './map.js'
import { mathClasses } from './math.js'
import { numberClasses } from './numbers.js'
import { objectClasses } from './object.js'
import { optionalClasses } from './optional.js'
import { queueClasses } from './queues.js'
import { regexClasses } from './regex.js'
import { streamClasses } from './stream.js'
import { stringClasses } from './string.js'
import { systemClass } from './system.js'
import { textBuilderClasses } from './text-builders.js'
import { dateTimeClasses } from './time/date-times.js'
import { durationClasses } from './time/duration.js'
import { fieldClasses } from './time/fields.js'
import { formatterClass } from './time/formatter.js'
import { simpleDateFormatClasses } from './time/simple-date-format.js'
import { zoneClasses } from './time/zones.js'
import { uuidClass } from './uuid.js'
import { writeFieldClasses } from './write-field.js'

/** All that a script can reach. A call tries classes in this order, so the common and the specific come first. */
export function allowlist(): JavaClass[] {
  return [
    ...stringClasses(),
    ...listClasses(),
    ...arrayClasses(),
    ...mapClasses(),
    ...collectionClasses(),
    ...queueClasses(),
    bigIntegerClass(),
    ...bigDecimalClasses(),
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
    uuidClass(),
    ...dateTimeClasses(),
    ...durationClasses(),
    ...zoneClasses(),
    formatterClass(),
    ...simpleDateFormatClasses(),
    localeClass(),
    ...fieldClasses(),
    cidrClass(),
    ...writeFieldClasses(),
    jsonClass(),
    systemClass(),
    // Its methods are made for each script, from the processors of the same names.
    { name: 'Processors' },
    ...objectClasses(),
  ]
}
