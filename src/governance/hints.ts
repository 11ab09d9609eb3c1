const SYMBOL_BITS = 5
const WINDOW_MASK = (1 << (3 * SYMBOL_BITS)) - 1
const CARD_DIGITS = 13

/** Letters of either case share a symbol. Other characters share symbols too, which only adds false alarms. */
function symbolOf(code: number): number {
  return code & ((1 << SYMBOL_BITS) - 1)
}

/**
 * A first look at bytes, several times quicker than a regex: does it hold the end of any hint, or a long number?
 * It can say yes wrongly, and never no.
 */
export class Hints {
  private readonly endings = new Uint8Array(WINDOW_MASK + 1)
  private readonly isAlwaysTrue: boolean

  constructor(hints: readonly string[]) {
    this.isAlwaysTrue = hints.some((hint) => !/[ -~]{3}$/.test(hint))
    for (const hint of hints) {
      const window = [...hint.slice(-3)].reduce(
        (sum, letter) => (sum << SYMBOL_BITS) | symbolOf(letter.charCodeAt(0)),
        0,
      )
      this.endings[window] = 1
    }
  }

  inBytes(bytes: Uint8Array): boolean {
    const { endings } = this
    let window = 0
    let digits = 0
    for (let i = 0; i < bytes.length; i++) {
      const code = bytes[i]!
      window = ((window << SYMBOL_BITS) | symbolOf(code)) & WINDOW_MASK
      if (code >= 0x30 && code <= 0x39) digits++
      else if (code !== 0x20 && code !== 0x2d) digits = 0
      if (endings[window] === 1 || digits === CARD_DIGITS) return true
    }
    return this.isAlwaysTrue
  }
}
