import { type ErrorCode, isCollection, type Node, parseDocument, type Scalar, visit, type YAMLError } from 'yaml'
import { numberOf } from '../record/number-text.js'
import type { Value } from '../record/value.js'
import { messageOf, UsageError } from '../support/errors.js'
import { displayPath, mistakeAt } from './text-file.js'

const QUOTE_IT = 'if the value is text, put it in quotes'

/** The errors that come from a bare `%{WORD}`, `a: b` or `${NAME}` where YAML gives those characters a meaning. */
const NEEDS_QUOTES: readonly ErrorCode[] = ['BAD_SCALAR_START', 'BLOCK_AS_IMPLICIT_KEY', 'UNEXPECTED_TOKEN']

/** What a web page puts where YAML needs a space: before a key or after its colon. */
const NO_BREAK_SPACE = /^\u00a0|:\u00a0/m

function problemOf({ code, message }: YAMLError): string {
  if (code === 'MULTIPLE_DOCS') return 'a second document begins here; remove this ---'
  if (code === 'TAG_RESOLVE_FAILED') return `a value that begins with ! is a tag, and tags are not read; ${QUOTE_IT}`
  if (code === 'BAD_DQ_ESCAPE') return `${message}; put text with backslashes in single quotes`
  return NEEDS_QUOTES.includes(code) ? `${message}; ${QUOTE_IT}` : message
}

/** Gives numbers the record model's types, so that `1.0` stays a double. A key is a name, so `007` keeps its zeros. */
function retype(position: unknown, node: Scalar): void {
  const { value } = node
  // The symbol is the merge key, `<<`.
  if (position === 'key') node.value = typeof value === 'symbol' ? value : node.source
  else if (typeof value === 'bigint') node.value = numberOf(String(value), false)
  else if (typeof value === 'number' && Number.isFinite(value)) node.value = numberOf(String(value), true)
}

/** Reads the part of YAML that JSON could also say, with anchors. The rest is refused, as it is never what was meant. */
export function parseYaml(path: string, text: string): Value {
  const document = parseDocument(text, { prettyErrors: false, merge: true, intAsBigInt: true, resolveKnownTags: false })
  const refuse = (offset: number, problem: string): never => {
    throw mistakeAt(path, text, offset, `not valid YAML: ${problem}`)
  }
  // First, because the parser's own errors for it point elsewhere.
  visit(document, {
    Scalar(_, { type, range }): void {
      const at = type === 'PLAIN' ? text.slice(range![0], range![1]).search(NO_BREAK_SPACE) : -1
      if (at >= 0) refuse(range![0] + at, 'this line has a no-break space; type an ordinary one')
    },
  })
  const mistake = document.errors[0] ?? document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED')
  if (mistake !== undefined) refuse(mistake.pos[0], problemOf(mistake))

  const anchored = new Map<string, Node>()
  visit(document, {
    Value(position, node): void {
      if (node.anchor !== undefined) anchored.set(node.anchor, node)
      if (!isCollection(node)) retype(position, node)
      else if (position === 'key') refuse(node.range![0], 'a template such as {{field}} must be in quotes')
    },
    Alias(_, { source, range }, ancestors): void {
      const target = anchored.get(source)
      if (target === undefined) refuse(range![0], `a value that begins with * must name an earlier anchor; ${QUOTE_IT}`)
      else if (ancestors.includes(target)) refuse(range![0], `the anchor ${source} holds itself`)
    },
  })
  try {
    return document.toJS() as Value
  } catch (error) {
    throw new UsageError(`${displayPath(path)}: not valid YAML: ${messageOf(error)}`)
  }
}
