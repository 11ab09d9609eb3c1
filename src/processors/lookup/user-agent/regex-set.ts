import { type Need, needOf, nextTrigram, TRIGRAM_HASHES } from './trigrams.js'

function countUses(need: Need, uses: Int32Array): void {
  if (typeof need === 'number') uses[need]!++
  else for (const part of need.of) countUses(part, uses)
}

/** Trigrams of which a matching text holds at least one, chosen to be rare. `cost` is their uses in all. */
function keysOf(need: Need, uses: Int32Array): { keys: number[]; cost: number } {
  if (typeof need === 'number') return { keys: [need], cost: uses[need]! }
  const choices = need.of.map((part) => keysOf(part, uses))
  if (need.all) return choices.reduce((best, next) => (next.cost < best.cost ? next : best))
  return { keys: choices.flatMap(({ keys }) => keys), cost: choices.reduce((sum, { cost }) => sum + cost, 0) }
}

/**
 * Finds the first of many regexes to match a text, running only those whose literal parts the text holds. uap-core has
 * over a thousand, too many to try in turn for each new agent.
 */
export class RegexSet {
  private readonly needs: (Need | undefined)[]
  /** For each trigram, the place in `lists` of the regexes that it is a key of. The first list stays empty. */
  private readonly listOf = new Int32Array(TRIGRAM_HASHES)
  private readonly lists: number[][] = [[]]
  /** Marks hold the number of the search that set them, so they never need clearing. */
  private search = 0
  private readonly seen = new Int32Array(TRIGRAM_HASHES)
  private readonly candidates: Int32Array

  constructor(private readonly regexes: readonly RegExp[]) {
    this.needs = regexes.map(({ source }) => needOf(source))
    this.candidates = new Int32Array(regexes.length)
    const uses = new Int32Array(TRIGRAM_HASHES)
    for (const need of this.needs) if (need !== undefined) countUses(need, uses)
    this.needs.forEach((need, index) => {
      if (need === undefined) return
      for (const key of keysOf(need, uses).keys) {
        this.listOf[key] ||= this.lists.push([]) - 1
        this.lists[this.listOf[key]]!.push(index)
      }
    })
  }

  private holds(need: Need): boolean {
    if (typeof need === 'number') return this.seen[need] === this.search
    for (const part of need.of) if (this.holds(part) !== need.all) return !need.all
    return need.all
  }

  first(text: string): { index: number; match: RegExpExecArray } | undefined {
    const { seen, candidates, needs, listOf, lists } = this
    const search = (this.search + 1) | 0
    this.search = search
    let trigram = 0
    for (let at = 0, end = text.length; at < end; at++) {
      trigram = nextTrigram(trigram, String.prototype.charCodeAt.call(text, at))
      seen[trigram] = search
      if (listOf[trigram] !== 0) for (const index of lists[listOf[trigram]!]!) candidates[index] = search
    }
    for (let index = 0; index < needs.length; index++) {
      const need = needs[index]
      if (need !== undefined && (candidates[index] !== search || !this.holds(need))) continue
      const match = this.regexes[index]!.exec(text)
      if (match !== null) return { index, match }
    }
    return undefined
  }
}
