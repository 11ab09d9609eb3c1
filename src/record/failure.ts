export const FAILURE_CLASSES = ['VALIDATION', 'TRANSFORM', 'TIMEOUT', 'REJECTED', 'TRANSIENT', 'UNKNOWN'] as const

export type FailureClass = (typeof FAILURE_CLASSES)[number]

export type Boundary = 'edge' | 'processing' | 'sink'

/** Why one record failed. It is returned, not thrown, and is no `Error`: a stack trace costs more than a record. */
export class Failure {
  /** The stage or processor type that failed. The caller of that stage fills these in. */
  stage: string | undefined = undefined
  tag: string | undefined = undefined
  /** The pipeline that holds the failing processor, and the processor's place in it, such as `processors.2`. */
  pipeline: string | undefined = undefined
  step: string | undefined = undefined
  /** Where the record was bound before a handler redirected it. */
  index: string | undefined = undefined

  constructor(
    readonly failureClass: FailureClass,
    /** A name from a small closed set, such as `InvalidTimestamp`. It never holds record content. */
    readonly code: string,
    /** May quote the record, in square brackets. So it goes to the dead letter, and never to a log. */
    readonly message: string,
  ) {}
}

/** A processor's failure. */
export function failed(code: string, message: string): Failure {
  return new Failure('TRANSFORM', code, message)
}

/** A failure at the edge. */
export function invalid(code: string, message: string): Failure {
  return new Failure('VALIDATION', code, message)
}

/** Whatever a stage threw, as that record's failure. */
export function unexpected(thrown: unknown): Failure {
  if (thrown instanceof Failure) return thrown
  return new Failure('UNKNOWN', 'UnexpectedError', thrown instanceof Error ? thrown.message : String(thrown))
}

/** Record text as messages quote it: bracketed, so that triage can group by the rest, and cut short. */
export function quoted(text: string): string {
  return text.length > 200 ? `[${text.slice(0, 200)}…]` : `[${text}]`
}
