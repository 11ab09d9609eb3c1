import { Failure } from '../record/failure.js'
import { parseJson } from '../record/json-reader.js'
import type { Value } from '../record/value.js'
import { mistakeAt } from './text-file.js'

/** A triple-quoted string, an ordinary one, a comment, or the line that names the request. */
const CONSOLE_SYNTAX = /"""([\s\S]*?)"""(?!")|("(?:[^"\\\n]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\/|^\s*(?:#|PUT |POST ).*/gm

/** Lines keep their numbers. */
function withoutConsoleSyntax(text: string): string {
  return text.replace(CONSOLE_SYNTAX, (whole, raw: string | undefined, string: string | undefined) => {
    return string ?? (raw === undefined ? '' : JSON.stringify(raw)) + whole.replace(/[^\n]/g, '')
  })
}

/** JSON with what Kibana's console adds to it, since people save pipelines from there. */
export function parseConsoleJson(path: string, text: string): Value {
  const plain = withoutConsoleSyntax(text)
  const json = parseJson(plain)
  if (!(json instanceof Failure)) return json
  const offset = Number(/\[(\d+)\]/.exec(json.message)?.[1] ?? 1) - 1
  throw mistakeAt(path, plain, offset, json.message.replace(/ at character.*/, ''))
}
