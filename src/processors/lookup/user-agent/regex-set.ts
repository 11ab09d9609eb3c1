import { type Need, needOf, nextTrigram, TRIGRAM_HASHES } from './trigrams.js'

function trigramsIn(need: Need): number[] {
  return typeof need === 'number' ? [need] : need.of.flatMap(trigramsIn)
}

/** Trigrams of which a matching text holds at least one, chosen to be rare. */
function keysOf(need: Need, uses: ReadonlyMap<number, number>): number[] {
  if (typeof need === 'number') return [need]
  const choices = need.of.map((part) => keysOf(part, uses))
  if (!need.all) return choices.flat()
  const cost = (keys: number[]): number => keys.reduce((sum, key) => sum + uses.get(key)!, 0)
  return choices.reduce((best, keys) => (cost(keys) < cost(best) ? keys : best))
}

/** Finds the first of many regexes to match a text, running only those whose literal parts the text holds. */
export class RegexSet {
  private readonly needs: (Need | undefined)[]
  private readonly byKey = new Map<number, number[]>()
  /** Marks hold the number of the search that set them, so they never need clearing. */
  private search = 0
  private readonly seen = new Int32Array(TRIGRAM_HASHES)
  private readonly candidates: Int32Array

  constructor(private readonly regexes: readonly RegExp[]) {
    this.needs = regexes.map(({ source }) => needOf(source))
    this.candidates = new Int32Array(regexes.length)
    const uses = new Map<number, number>()
    for (const trigram of this.needs.flatMap((need) => (need === undefined ? [] : trigramsIn(need)))) {
      uses.set(trigram, (uses.get(trigram) ?? 0) + 1)
    }
    this.needs.forEach((need, index) => {
      if (need === undefined) return
      for (const key of new Set(keysOf(need, uses))) this.byKey.set(key, [...(this.byKey.get(key) ?? []), index])
    })
  }

  private holds(need: Need): boolean {
    if (typeof need === 'number') return this.seen[need] === this.search
    for (const part of need.of) if (this.holds(part) !== need.all) return !need.all
    return need.all
  }

  first(text: string): { index: number; match: RegExpExecArray } | undefined {
    const { seen, candidates, needs } = this
    this.search = (this.search + 1) | 0
    let trigram = 0
    for (let at = 0; at < text.length; at++) {
      trigram = nextTrigram(trigram, text.charCodeAt(at))
      seen[trigram] = this.search
      const keyed = this.byKey.get(trigram)
      if (keyed !== undefined) for (const index of keyed) candidates[index] = this.search
    }
    for (let index = 0; index < needs.length; index++) {
      const need = needs[index]
      if (need !== undefined && (candidates[index] !== this.search || !this.holds(need))) continue
      const match = this.regexes[index]!.exec(text)
      if (match !== null) return { index, match }
    }
    return undefined
  }
}
