import type { Coordinates } from '../record/origin.js'
import type { Receipt } from '../record/receipt.js'

interface Entry<Position> {
  /** Cleared once it has settled. */
  receipt: Receipt | undefined
  end: Position
}

/** One ordered run of input, such as a file or a partition. Its position never passes an unsettled record. */
export class Lane<Position> {
  private entries: Entry<Position>[] = []

  constructor(
    private settled: Position,
    /** The position from which reading would give this record first. */
    private readonly positionOf: (record: Coordinates) => Position,
  ) {}

  get isIdle(): boolean {
    return this.entries.length === 0
  }

  /** Takes over the receipt's `onSettled`. With no receipt, it passes over input that holds no records. */
  add(receipt: Receipt | undefined, end: Position): void {
    const entry = { receipt, end }
    this.entries.push(entry)
    if (receipt === undefined || receipt.remaining === 0) this.close(entry)
    else receipt.onSettled = () => this.close(entry)
  }

  position(): Position {
    const receipt = this.entries[0]?.receipt
    const slot = receipt?.firstUnsettled() ?? 0
    return receipt === undefined || slot <= 0 ? this.settled : this.positionOf(receipt.origin.coordinates(slot))
  }

  /** Gives up all that has not settled, and leaves the position where it is. */
  abandon(): void {
    this.settled = this.position()
    for (const { receipt } of this.entries.splice(0)) receipt?.abandon()
  }

  /** Settled neighbours merge, so that the list stays short behind a record that is stuck. */
  private close(entry: Entry<Position>): void {
    const { entries } = this
    entry.receipt = undefined
    let at = entries.lastIndexOf(entry)
    if (at + 1 < entries.length && entries[at + 1]!.receipt === undefined) entries.splice(at, 1)
    if (at > 0 && entries[at - 1]!.receipt === undefined) entries.splice(--at, 1)
    if (at === 0) this.settled = entries.shift()!.end
  }
}
