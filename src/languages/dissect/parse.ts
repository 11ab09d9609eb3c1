import { ConfigError } from '../../support/errors.js'

export interface Key {
  readonly name: string
  /** `?` skips, `+` appends, and `*` names the field that gets the value of the `&` key of the same name. */
  readonly modifier: '' | '?' | '+' | '*' | '&'
  /** The place among the keys that append to one field. */
  readonly order: number
  /** `->`: repeats of the delimiter are skipped. */
  readonly padded: boolean
  /** The text between this key and the next. */
  readonly delimiter: string
}

interface Pattern {
  readonly prefix: string
  readonly keys: readonly Key[]
}

/** Far more than a log line has columns, and few enough to generate one function for. */
const MAX_KEYS = 2000

function parseKey(text: string, delimiter: string): Key {
  const padded = text.endsWith('->')
  const parts = /^([?+*&]?)([^?+*&/]*)(?:\/(\d+))?$/.exec(padded ? text.slice(0, -2) : text)
  const [, modifier, name, order] = parts ?? []
  if (name === undefined || (order !== undefined && modifier !== '+') || (name === '' && /[+*&]/.test(modifier!))) {
    throw new ConfigError(
      `%{${text}} is not a key; write %{name}, %{?name}, %{+name}, %{+name/2}, %{*name} or %{&name}`,
    )
  }
  return {
    name,
    modifier: name === '' ? '?' : (modifier as Key['modifier']),
    order: Number(order ?? 0),
    padded,
    delimiter,
  }
}

function checkReferences(keys: readonly Key[]): void {
  const references = keys.filter(({ modifier }) => modifier === '*' || modifier === '&')
  for (const { name } of references) {
    const modifiers = references.filter((key) => key.name === name).map((key) => key.modifier)
    if (modifiers.sort().join('') !== '&*')
      throw new ConfigError(`use %{*${name}} and %{&${name}} once each, as a pair`)
  }
}

export function parsePattern(text: string): Pattern {
  const [prefix, ...pieces] = text.split(/%\{([^}]*)\}/)
  if (pieces.length > 2 * MAX_KEYS) throw new ConfigError(`the pattern has over ${MAX_KEYS} keys; split it in two`)
  const keys: Key[] = []
  for (let i = 0; i < pieces.length; i += 2) keys.push(parseKey(pieces[i]!, pieces[i + 1]!))
  if (keys.every(({ modifier }) => modifier === '?'))
    throw new ConfigError('the pattern captures nothing; add a key such as %{name}')
  checkReferences(keys)
  return { prefix: prefix!, keys }
}
