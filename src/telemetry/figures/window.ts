/** A window's start is exact to this share of its length, which bounds its memory. */
const STEPS = 30

/** How much some counters have grown of late. SLOs are judged in the process, and an SDK keeps no sliding window. */
export class Window {
  private readonly marks: { at: number; counts: readonly number[] }[]

  constructor(
    private readonly millis: number,
    now: number,
    counts: readonly number[],
    /** The window reaches further back while the first counter has grown by less than this. */
    private readonly least = 0,
  ) {
    this.marks = [{ at: now, counts }]
  }

  /** The counters as they stood when the window began. */
  get start(): readonly number[] {
    return this.marks[0]!.counts
  }

  /** Moves the window to `now`. It keeps `counts`, so the caller must not change them afterwards. */
  growth(now: number, counts: readonly number[]): number[] {
    const { marks, millis, least } = this
    const last = marks.at(-1)!
    if (now - last.at >= millis / STEPS && counts.some((count, i) => count !== last.counts[i]))
      marks.push({ at: now, counts })
    while (marks.length > 1 && now - marks[1]!.at >= millis && counts[0]! - marks[1]!.counts[0]! >= least) marks.shift()
    return counts.map((count, i) => count - this.start[i]!)
  }
}
