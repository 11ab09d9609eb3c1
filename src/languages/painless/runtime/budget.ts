import { Failure } from '../../../record/failure.js'

/** Loop iterations, calls, and values visited while comparing or printing. */
const MAX_STEPS = 5_000_000
/** Roughly in bytes, counted as they are made and never given back. */
const MAX_ALLOCATION = 128 * 2 ** 20
const MAX_TEXT_LENGTH = 32 * 2 ** 20
const MAX_PIECES = 4_000_000
const BYTES_PER_ITEM = 16

/** Scripts never overlap, so one counter serves all of them. */
const left = { steps: MAX_STEPS, bytes: MAX_ALLOCATION }

export function resetBudget(): void {
  left.steps = MAX_STEPS
  left.bytes = MAX_ALLOCATION
}

/** Thrown as a `Failure`, which is no Java exception, so a script cannot catch it. */
export function overBudget(problem: string): Failure {
  return new Failure('TIMEOUT', 'ScriptBudgetExceeded', `the script ${problem}`)
}

export function isOverBudget(outcome: unknown): boolean {
  return outcome instanceof Failure && outcome.failureClass === 'TIMEOUT'
}

export function step(): void {
  if (--left.steps < 0) throw overBudget(`ran for more than ${MAX_STEPS} steps`)
}

export function allocate(bytes: number): void {
  if (bytes > left.bytes) throw overBudget(`used more than ${MAX_ALLOCATION} bytes of memory`)
  left.bytes -= bytes
}

export function allocateItems(count: number): void {
  allocate((count + 2) * BYTES_PER_ITEM)
}

/** Pays for a list that has just been made from something already paid for. */
export function counted<T>(items: T[]): T[] {
  allocateItems(items.length)
  return items
}

export function checkTextLength(length: number): void {
  if (length > MAX_TEXT_LENGTH) throw overBudget(`made a string of more than ${MAX_TEXT_LENGTH} characters`)
}

/** `text.split(token)`, which stops before the pieces could fill memory. */
export function splitWithinBudget(text: string, token: string): string[] {
  const pieces = text.split(token, MAX_PIECES + 1)
  if (pieces.length > MAX_PIECES) throw overBudget(`cut a string into more than ${MAX_PIECES} pieces`)
  return pieces
}

/** V8 shares the longer side instead of copying it. The whole is paid for when it is stored. */
export function concatenate(left: string, right: string): string {
  checkTextLength(left.length + right.length)
  allocate(Math.min(left.length, right.length) + 2 * BYTES_PER_ITEM)
  return left + right
}
