import fc from 'fast-check'

export const AWKWARD_KEYS = ['__proto__', 'constructor', 'toString', 'toJSON', 'length', '', '0', 'a.b', 'é', '"\\']

const digits = (minLength, maxLength) => fc.string({ unit: fc.constantFrom(...'0123456789'), minLength, maxLength })
const optional = (arbitrary) => fc.oneof(fc.constant(''), arbitrary)
const glued = (...parts) => fc.tuple(...parts).map((texts) => texts.join(''))

/** Any JSON number, as text. */
export const numberText = glued(
  fc.constantFrom('', '-'),
  fc.oneof(
    fc.constant('0'),
    glued(fc.constantFrom(...'123456789'), digits(0, 3)),
    glued(fc.constant('9'), digits(14, 22)),
  ),
  optional(glued(fc.constant('.'), fc.oneof(fc.constantFrom('0', '00'), digits(1, 4), digits(10, 20)))),
  optional(optional(glued(fc.constantFrom('e', 'E', 'e+', 'e-'), digits(1, 3)))),
)

/** Any UTF-16, lone surrogates and control characters included. */
export const anyText = fc.oneof(
  fc.string(),
  fc.string({ unit: 'binary' }),
  fc.string({ unit: fc.constantFrom('\ud800', '\udfff', '"', '\\', '\n', '\0', 'x'), maxLength: 150, size: 'max' }),
)

/** A document of few keys, so that random paths often lead somewhere. */
export function smallDocument(keys) {
  const { map } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, fc.constantFrom(null, 1, 2.5, '', 'x"y', true, false), tie('map'), tie('list')),
    list: fc.array(tie('value'), { maxLength: 3 }),
    map: fc.array(fc.tuple(fc.constantFrom(...keys), tie('value')), { maxLength: 4 }).map(Object.fromEntries),
  }))
  return map
}

export function pathOf(keys) {
  return fc.array(fc.constantFrom(...keys), { minLength: 1, maxLength: 3 }).map((parts) => parts.join('.'))
}

/** Text glued from these pieces. */
export function textFrom(pieces, maxLength = 10) {
  return fc.string({ unit: fc.constantFrom(...pieces), maxLength, size: 'max' })
}
