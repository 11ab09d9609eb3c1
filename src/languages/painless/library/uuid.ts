import { randomUUID } from 'node:crypto'
import { illegalArgument } from '../runtime/exceptions.js'
import { type JavaClass, statics } from './declare.js'
import { isNamed, Named } from './named.js'

function uuid(text: string): Named {
  if (!/^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text)) throw illegalArgument('the text is not a UUID')
  return new Named('UUID', text.toLowerCase())
}

export function uuidClass(): JavaClass {
  return {
    name: 'UUID',
    test: isNamed('UUID'),
    statics: statics({ 'randomUUID():UUID': () => uuid(randomUUID()), 'fromString(String):UUID': uuid }),
  }
}
