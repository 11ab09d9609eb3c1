import { isMap, isScalar, isSeq, type Node, parseDocument } from 'yaml'
import { Failure } from '../record/failure.js'
import { parseJson } from '../record/json-reader.js'
import type { Value } from '../record/value.js'
import { ConfigError, type KeyPath, UsageError } from '../support/errors.js'
import { parseConsoleJson } from './console-json.js'
import { displayPath, lineAt, readText } from './text-file.js'
import { parseYaml } from './yaml.js'

function parse(path: string, text: string): Value {
  const json = parseJson(text)
  if (!(json instanceof Failure)) return json
  // YAML would accept some broken JSON and give it another meaning.
  return /\.json$/i.test(path) ? parseConsoleJson(path, text) : parseYaml(path, text)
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
    return new SourceDocument(path, text, parse(path, text))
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
