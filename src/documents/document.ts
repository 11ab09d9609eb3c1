import { readFileSync } from 'node:fs'
import { relative } from 'node:path'
import { type Document, isMap, isScalar, isSeq, type Node, parseDocument, visit } from 'yaml'
import { Failure } from '../record/failure.js'
import { parseJson } from '../record/json-reader.js'
import { numberOf } from '../record/number-text.js'
import type { Value } from '../record/value.js'
import { ConfigError, codeOf, type KeyPath, UsageError } from '../support/errors.js'

/** A path as short as it can be shown. */
export function displayPath(path: string): string {
  const near = relative('.', path)
  return near === '' || near.startsWith('..') ? path : near
}

export function readText(path: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path))
  } catch (error) {
    const code = codeOf(error)
    if (code === 'ENOENT') throw new UsageError(`${displayPath(path)}: there is no such file; check the path`)
    if (error instanceof TypeError)
      throw new UsageError(`${displayPath(path)}: this file is not UTF-8 text; save it as UTF-8`)
    throw new UsageError(`${displayPath(path)}: cannot read this file (${code})`)
  }
}

/** A JSON or YAML file that can say on which line a key stands. */
export class SourceDocument {
  private constructor(
    readonly path: string,
    private readonly text: string,
    /** With numbers as the record model holds them, so that `1.0` stays a double. */
    readonly value: Value,
  ) {}

  static read(path: string): SourceDocument {
    const text = readText(path).replace(/\r\n?/g, '\n')
    const json = parseJson(text)
    return new SourceDocument(path, text, json instanceof Failure ? yamlValue(path, text) : json)
  }

  /** Runs `build`, and turns a `ConfigError` from it into one that names this file and the line. */
  locate<T>(build: () => T, prefix: KeyPath = []): T {
    try {
      return build()
    } catch (error) {
      throw error instanceof ConfigError ? this.explain(error, prefix) : error
    }
  }

  explain(error: ConfigError, prefix: KeyPath = []): UsageError {
    const path = [...prefix, ...error.path]
    const key = path.length > 0 ? ` ${path.join('.')}:` : ''
    return new UsageError(`${displayPath(this.path)}:${this.lineOf(path)}:${key} ${error.message}`)
  }

  /** The line of the deepest part of the path that is in the file. */
  lineOf(path: KeyPath): number {
    let node: unknown = parseDocument(this.text, { uniqueKeys: false }).contents
    let offset = (node as Node | null)?.range?.[0] ?? 0
    for (const key of path) {
      const pair = isMap(node)
        ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === String(key))
        : undefined
      node = isSeq(node) ? node.items[Number(key)] : pair?.value
      offset = ((pair?.key ?? node) as Node | undefined)?.range?.[0] ?? offset
    }
    return lineAt(this.text, offset)
  }
}

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length
}

/** A triple-quoted string, an ordinary one, a comment, or the line that names the request. */
const CONSOLE_SYNTAX = /"""([\s\S]*?)"""(?!")|("(?:[^"\\\n]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\/|^\s*(?:#|PUT |POST ).*/gm

/** People save pipelines from Kibana's console, whose JSON has more in it. Lines keep their numbers. */
function withoutConsoleSyntax(text: string): string {
  return text.replace(CONSOLE_SYNTAX, (whole, raw: string | undefined, string: string | undefined) => {
    return string ?? (raw === undefined ? '' : JSON.stringify(raw)) + whole.replace(/[^\n]/g, '')
  })
}

function yamlValue(path: string, text: string): Value {
  const isJson = path.endsWith('.json')
  if (isJson) {
    const json = parseJson(withoutConsoleSyntax(text))
    if (!(json instanceof Failure)) return json
    // YAML would accept some broken JSON and give it another meaning.
    const offset = Number(/\[(\d+)\]/.exec(json.message)?.[1] ?? 1) - 1
    const problem = json.message.replace(/ at character.*/, '')
    throw new UsageError(`${displayPath(path)}:${lineAt(withoutConsoleSyntax(text), offset)}: ${problem}`)
  }
  const document: Document = parseDocument(text, { prettyErrors: false, merge: true, intAsBigInt: true })
  const mistake = document.errors[0]
  if (mistake !== undefined)
    throw new UsageError(`${displayPath(path)}:${lineAt(text, mistake.pos[0])}: not valid YAML: ${mistake.message}`)
  visit(document, {
    Scalar(key, node): void {
      // A key is a name, so `007` keeps its zeros.
      if (key === 'key') node.value = typeof node.value === 'symbol' ? node.value : node.source
      else if (typeof node.value === 'bigint') node.value = numberOf(String(node.value), false)
      else if (typeof node.value === 'number' && Number.isFinite(node.value))
        node.value = numberOf(String(node.value), true)
    },
  })
  try {
    return document.toJS() as Value
  } catch (error) {
    throw new UsageError(`${displayPath(path)}: not valid YAML: ${(error as Error).message}`)
  }
}
