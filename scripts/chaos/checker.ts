/** Judges what the servers hold against what was put in. Like `findings.ts`, it uses nothing from src/. */
import { bytesOf, type Input, isForSideIndex, natureOf, noteOf } from './inputs.js'

export interface FoundDocument {
  readonly id: string
  readonly isInSideIndex: boolean
  readonly version: number
  readonly source: { n: number; amount: unknown; note: unknown }
}

export interface FoundLetter {
  readonly state: string
  readonly failureClass: string
  readonly code: string
  readonly bytes: Buffer
}

export interface Findings {
  readonly documents: readonly FoundDocument[]
  readonly letters: readonly FoundLetter[]
}

export type Phase = 'quarantined' | 'replayed'

export type Breach =
  | 'lost'
  | 'duplicated'
  | 'stale write'
  | 'lost write'
  | 'wrong document'
  | 'wrong bytes'
  | 'wrong class'
  | 'wrong state'
  | 'wrongly delivered'
  | 'wrongly quarantined'

export interface Verdict {
  readonly documents: number
  readonly overwritten: number
  readonly dropped: number
  /** By state and first class. */
  readonly letters: Record<string, number>
  readonly breaches: Partial<Record<Breach, { count: number; examples: string[] }>>
}

type Report = (breach: Breach, example: string) => void

const EXAMPLES = 3

function named({ n, kind, id }: Input): string {
  return `input ${n} (${kind}${id === undefined ? '' : `, id ${id}`})`
}

function historiesOf(inputs: readonly Input[]): Map<string, Input[]> {
  const histories = new Map<string, Input[]>()
  for (const input of inputs) {
    if (input.kind !== 'update') continue
    if (!histories.has(input.id!)) histories.set(input.id!, [])
    histories.get(input.id!)!.push(input)
  }
  return histories
}

function isFaithful({ id, isInSideIndex, source }: FoundDocument, input: Input): boolean {
  const isInPlace = (input.id ?? id) === id && isInSideIndex === isForSideIndex(input)
  return isInPlace && source.amount === input.cents / 100 && source.note === noteOf(input)
}

function checkLetter(letter: FoundLetter, input: Input, phase: Phase, report: Report): void {
  const { poison, mends } = natureOf(input)
  const found = `${named(input)} is ${letter.state} as ${letter.failureClass} ${letter.code}`
  if (poison === undefined) report('wrongly quarantined', found)
  else if (letter.failureClass !== poison) report('wrong class', found)
  else if (letter.state !== (phase === 'replayed' && mends ? 'REPLAYED' : 'PENDING_REVIEW'))
    report('wrong state', found)
}

export function judge(inputs: readonly Input[], { documents, letters }: Findings, phase: Phase): Verdict {
  const breaches: Verdict['breaches'] = {}
  const report: Report = (breach, example) => {
    breaches[breach] ??= { count: 0, examples: [] }
    if (breaches[breach].count++ < EXAMPLES) breaches[breach].examples.push(example)
  }
  const histories = historiesOf(inputs)
  const asDocument = new Uint16Array(inputs.length)
  for (const document of documents) {
    const input = inputs[document.source.n]
    if (input === undefined || !isFaithful(document, input)) report('wrong document', JSON.stringify(document))
    if (input === undefined) continue
    asDocument[input.n]!++
    const history = histories.get(document.id)
    if (history === undefined) continue
    if (input !== history.at(-1)) report('stale write', `${named(input)} stands in place of ${history.at(-1)!.n}`)
    // An overwritten write leaves no trace but the version, which a redelivery can only raise.
    else if (document.version < history.length)
      report('lost write', `${document.id} has had ${document.version} of its ${history.length} writes`)
  }

  const asLetter = new Uint16Array(inputs.length)
  const tally: Verdict['letters'] = {}
  for (const letter of letters) {
    const start = letter.bytes.toString('latin1', 0, 80)
    const input = inputs[Number(/^\{"n":(\d+),/.exec(start)?.[1])]
    if (input === undefined || !letter.bytes.equals(bytesOf(input))) report('wrong bytes', start)
    if (input === undefined) continue
    asLetter[input.n]!++
    checkLetter(letter, input, phase, report)
    const name = `${letter.state} ${letter.failureClass}`
    tally[name] = (tally[name] ?? 0) + 1
  }

  let [overwritten, dropped] = [0, 0]
  for (const input of inputs) {
    const { poison, mends } = natureOf(input)
    const [copies, filed] = [asDocument[input.n]!, asLetter[input.n]!]
    const isOverwritten = input.kind === 'update' && histories.get(input.id!)!.at(-1) !== input
    const isDue = poison === undefined ? input.kind !== 'noise' : phase === 'replayed' && mends === true
    if (isOverwritten) overwritten++
    if (input.kind === 'noise') dropped++
    if (copies > 1 || filed > 1) report('duplicated', `${named(input)}: ${copies} documents, ${filed} dead letters`)
    if (copies > 0 && !isDue) report('wrongly delivered', named(input))
    if (poison !== undefined && filed === 0) report('lost', `${named(input)} has no dead letter`)
    else if (isDue && !isOverwritten && copies === 0 && (poison !== undefined || filed === 0))
      report('lost', `${named(input)} has no document`)
  }
  return { documents: documents.length, overwritten, dropped, letters: tally, breaches }
}
