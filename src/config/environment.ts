import { Boxed, isFields, type Value } from '../record/value.js'
import { ConfigError, type KeyPath } from '../support/errors.js'

/** `$${`, `${NAME}`, `${NAME:-default}`, or a `${` that begins none of them. */
const VARIABLE = /\$\$\{|\$\{(?:([A-Za-z_]\w*)(?::-((?:(?!\$\{)[^}])*))?\})?/g

function expand(text: string, path: KeyPath): string | boolean {
  const expanded = text.replace(VARIABLE, (whole, name: string | undefined, fallback: string | undefined) => {
    if (whole === '$${') return '${'
    // Beats and Logstash write `${NAME:default}`, which would otherwise be taken for text.
    if (name === undefined)
      throw new ConfigError(`write a variable as \${NAME} or \${NAME:-default}, and a literal \${ as $\${`, path)
    const value = fallback === undefined ? process.env[name] : process.env[name] || fallback
    if (value !== undefined) return value
    throw new ConfigError(`the environment variable ${name} is not set; set it, or write \${${name}:-default}`, path)
  })
  return expanded !== text && /^(true|false)$/.test(expanded) ? expanded === 'true' : expanded
}

/** Variables are read after parsing, so that a value such as a password can never change the file's structure. */
export function withEnvironment(value: Value | undefined, path: KeyPath = []): unknown {
  if (typeof value === 'string') return expand(value, path)
  if (value instanceof Boxed) return value.toJSON()
  if (Array.isArray(value)) return value.map((item, i) => withEnvironment(item, [...path, i]))
  if (!isFields(value)) return value
  // A key with nothing after it is how people switch a section off.
  const entries = Object.entries(value).filter(([, item]) => item !== null)
  return Object.fromEntries(entries.map(([key, item]) => [key, withEnvironment(item, [...path, key])]))
}
