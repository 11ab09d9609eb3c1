import fc from 'fast-check'

/** Text strung together from the given pieces. */
export const textFrom = (pieces, maxLength = 10) =>
  fc.array(fc.constantFrom(...pieces), { maxLength, size: 'max' }).map((parts) => parts.join(''))

export const sample = (arbitrary, numRuns, seed = 11) => fc.sample(fc.noBias(arbitrary), { seed, numRuns })

/** Regular expressions that are well formed, so that most of them run. Only groups that cannot be empty repeat. */
export function regexFrom({ atoms, assertions, opens, repeats }) {
  const atom = fc.constantFrom(...atoms)
  const repeat = fc.constantFrom('', '', '', ...repeats)
  const repeated = fc.tuple(atom, repeat).map((parts) => parts.join(''))
  const run = (part) => fc.array(part, { minLength: 1, maxLength: 3 }).map((parts) => parts.join(''))
  const flat = run(fc.oneof(repeated, repeated, fc.constantFrom(...assertions)))
  const branch = fc.tuple(atom, flat).map((parts) => parts.join(''))
  const group = fc
    .tuple(fc.constantFrom(...opens), fc.array(branch, { minLength: 1, maxLength: 2 }), repeat)
    .map(([open, branches, count]) => `${open}${branches.join('|')})${count}`)
  return run(fc.oneof(flat, group))
}

export const KV_TEXT = textFrom(
  ['a=1', 'b=(2)', 'a.c="x y"', '=', ' ', ' ', ' ', '&', 'k', ' d = [e] ', '\n', '.', "f='", 'é=😀'],
  6,
)
export const CSV_TEXT = textFrom(['a', 'é', ',', ',', ',', '"', '""', '"b,c"', ' ', '\t', ';', '\n'], 8)
export const URL_TEXT = textFrom(
  ['%', '+', 'a', '%41', '%c3', '%A9', '%e6', '%97', '%ed', '%a0', '%f0', '%9f', '%ff', 'é', '%2'],
  6,
)
export const SIZE_TEXT = textFrom(['1', '0', '8192', '-', '+', '.', ' ', 'k', 'b', 'MB', 'p', 'g', 't'], 4)
export const JSON_TEXT = textFrom(
  [
    '{"a":',
    '{"b":1,"a":',
    '}',
    '}',
    '[',
    ']',
    ',',
    '1 ',
    '2.0\n',
    '"x:\\""',
    ',"a":0',
    'null ',
    ' ',
    '/*c*/',
    '//\n',
    '"//"',
  ],
  6,
)
export const HTML_TEXT = textFrom([
  ...['<p>', '</p>', '<b>', '</B>', '<br/>', '<a href="x>y" id=z>', '<!-- c -->', '<![CDATA[<i>]]>', '<!DOCTYPE x>'],
  ...[
    '<script>s<b></script>',
    '<style a="b">t</style>',
    '&amp;',
    '&nbsp;',
    '&#233;',
    '&eacute;',
    '&x;',
    '1 < 2',
    ' > ',
    'é',
    '\n',
  ],
])
