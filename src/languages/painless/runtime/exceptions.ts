import { Failure, failed } from '../../../record/failure.js'
import { overBudget } from './budget.js'
import { JavaObject } from './objects.js'

/** It is thrown, and is no `Error`: a stack trace costs more than a record. */
export class JavaException extends JavaObject {
  constructor(
    readonly className: string,
    readonly message: string | null,
  ) {
    super()
  }

  override toString(): string {
    return this.message === null ? this.className : `${this.className}: ${this.message}`
  }
}

export function illegalArgument(message: string): JavaException {
  return new JavaException('IllegalArgumentException', message)
}

export function nullPointer(action: string): JavaException {
  return new JavaException('NullPointerException', `cannot ${action} null`)
}

export function unsupported(message: string): JavaException {
  return new JavaException('UnsupportedOperationException', message)
}

export function noSuchElement(): JavaException {
  return new JavaException('NoSuchElementException', 'no value is present')
}

/** Begins the name of the exception, as in `StringIndexOutOfBoundsException`. */
export type Indexed = '' | 'String' | 'Array'

function outOfBounds(index: number, length: number, kind: Indexed = ''): JavaException {
  return new JavaException(
    `${kind}IndexOutOfBoundsException`,
    `index [${index}] is out of bounds for length [${length}]`,
  )
}

export function checkIndex(index: number, length: number, kind: Indexed = ''): number {
  if (index < 0 || index >= length) throw outOfBounds(index, length, kind)
  return index
}

export function checkRange(start: number, end: number, length: number, kind: Indexed = ''): void {
  if (end < 0 || end > length) throw outOfBounds(end, length, kind)
  if (start < 0 || start > end) throw outOfBounds(start, end, kind)
}

/** What a script threw, as its record's failure. */
export function failureOf(thrown: unknown): Failure {
  if (thrown instanceof Failure) return thrown
  if (thrown instanceof JavaException) return failed('ScriptError', thrown.toString())
  // This is how V8 reports a full stack, and a string or an array beyond its own limits.
  if (thrown instanceof RangeError) return overBudget('recursed too deeply or made too large a value')
  throw thrown
}
