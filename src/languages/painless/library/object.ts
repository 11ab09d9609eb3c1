import { isNumber, type Value } from '../../../record/value.js'
import { isCollection } from '../runtime/collections.js'
import { compare, equals } from '../runtime/equality.js'
import { JavaException } from '../runtime/exceptions.js'
import { hashOf } from '../runtime/hash.js'
import { JavaObject } from '../runtime/objects.js'
import { show } from '../runtime/text.js'
import { instanceOf, type JavaClass, methods, statics } from './declare.js'

/** Each exception, and its parent. */
const EXCEPTIONS = new Map([
  ['RuntimeException', 'Exception'],
  ['ParseException', 'Exception'],
  ['ArithmeticException', 'RuntimeException'],
  ['ArrayStoreException', 'RuntimeException'],
  ['ClassCastException', 'RuntimeException'],
  ['ConcurrentModificationException', 'RuntimeException'],
  ['DateTimeException', 'RuntimeException'],
  ['DateTimeParseException', 'DateTimeException'],
  ['UnsupportedTemporalTypeException', 'DateTimeException'],
  ['ZoneRulesException', 'DateTimeException'],
  ['IllegalArgumentException', 'RuntimeException'],
  ['IllegalFormatException', 'IllegalArgumentException'],
  ['NumberFormatException', 'IllegalArgumentException'],
  ['IllegalStateException', 'RuntimeException'],
  ['IndexOutOfBoundsException', 'RuntimeException'],
  ['ArrayIndexOutOfBoundsException', 'IndexOutOfBoundsException'],
  ['StringIndexOutOfBoundsException', 'IndexOutOfBoundsException'],
  ['NegativeArraySizeException', 'RuntimeException'],
  ['NoSuchElementException', 'RuntimeException'],
  ['NullPointerException', 'RuntimeException'],
  ['UnsupportedOperationException', 'RuntimeException'],
])

function isKindOf(className: string | undefined, ancestor: string): boolean {
  return className !== undefined && (className === ancestor || isKindOf(EXCEPTIONS.get(className), ancestor))
}

function exceptionClass(name: string): JavaClass {
  return {
    name,
    parents: [EXCEPTIONS.get(name) ?? 'Object'],
    test: (value) => value instanceof JavaException && isKindOf(value.className, name),
    statics: statics({
      'new():Exception': () => new JavaException(name, null),
      'new(def):Exception': (message) => new JavaException(name, message === null ? null : show(message)),
    }),
  }
}

/** The classes that others descend from. They come last, so that a more specific method is found first. */
export function objectClasses(): JavaClass[] {
  return [
    ...[...EXCEPTIONS.keys()].map(exceptionClass),
    {
      ...exceptionClass('Exception'),
      test: instanceOf(JavaException),
      methods: methods<JavaException>()({
        'getMessage():String': ({ message }) => message,
        'getLocalizedMessage():String': ({ message }) => message,
      }),
    },
    { name: 'Iterable', test: isCollection },
    {
      name: 'Comparable',
      test: (value) =>
        value instanceof JavaObject ? value.compare(value) !== undefined : typeof value !== 'object' || isNumber(value),
      methods: methods<Value>()({ 'compareTo(def):int': compare }),
    },
    {
      name: 'Objects',
      statics: statics({
        'equals(def,def):boolean': equals,
        'hashCode(def):int': hashOf,
        'isNull(def):boolean': (value) => value === null,
        'nonNull(def):boolean': (value) => value !== null,
        'toString(def):String': show,
        'toString(def,def):def': (value, fallback) => (value === null ? fallback : show(value)),
        'requireNonNull(Object):def': (value: Value) => value,
      }),
    },
    {
      name: 'Object',
      test: () => true,
      methods: methods<Value>()({ 'equals(def):boolean': equals, 'hashCode():int': hashOf, 'toString():String': show }),
    },
  ]
}
