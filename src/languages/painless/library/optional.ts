import type { Value } from '../../../record/value.js'
import { widening } from '../runtime/casts.js'
import { equals } from '../runtime/equality.js'
import { noSuchElement } from '../runtime/exceptions.js'
import { JavaObject } from '../runtime/objects.js'
import { show } from '../runtime/text.js'
import { aliases, family, instanceOf, type JavaClass, methods, statics } from './declare.js'
import { predicate } from './functions.js'

export class Optional extends JavaObject {
  readonly className = 'Optional'

  constructor(
    readonly value: Value,
    /** The primitive of an `OptionalInt` or the like, which a fallback is widened to. */
    readonly element = 'def',
  ) {
    super()
  }

  get(): Value {
    if (this.value === null) throw noSuchElement()
    return this.value
  }

  override equals(other: Value): boolean {
    return other instanceof Optional && equals(this.value, other.value)
  }

  override toString(): string {
    return this.value === null ? 'Optional.empty' : `Optional[${show(this.value)}]`
  }
}

export function optionalClasses(): JavaClass[] {
  const optional: JavaClass = {
    name: 'Optional',
    test: instanceOf(Optional),
    statics: statics({
      'empty():Optional': () => new Optional(null),
      'of(Object):Optional': (value: Value) => new Optional(value),
      'ofNullable(def):Optional': (value) => new Optional(value),
    }),
    methods: {
      ...family(['get', 'getAsInt', 'getAsLong', 'getAsDouble', 'orElseThrow'], (name) => ({
        [`${name}():def`]: (self: Optional) => self.get(),
      })),
      ...methods<Optional>()({
        'isPresent():boolean': ({ value }) => value !== null,
        'isEmpty():boolean': ({ value }) => value === null,
        'orElse(def):def': ({ value, element }, fallback) => value ?? widening(element)(fallback),
        'orElseGet(Function):def': ({ value, element }, supply) => value ?? widening(element)(supply()),
        'ifPresent(Function)': ({ value }, action) => value === null || action(value),
        'map(Function):Optional': ({ value }, change) => new Optional(value === null ? null : change(value)),
        'flatMap(Function):def': (self, change) => (self.value === null ? self : change(self.value)),
        'filter(Function):Optional': ({ value }, test) =>
          new Optional(value !== null && predicate(test)(value) ? value : null),
      }),
    },
  }
  return [optional, ...aliases(optional, 'OptionalInt OptionalLong OptionalDouble')]
}
