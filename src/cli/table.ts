import { printable } from './terminal.js'

/** Cuts text to a width, after making it safe for a terminal. */
export function clipped(text: string, width: number): string {
  const safe = printable(text.slice(0, width + 1))
  return safe.length > width ? `${safe.slice(0, width - 1).toWellFormed()}…` : safe
}

/** Lines of aligned columns. Every cell is made safe for a terminal. The columns in `right` are aligned right. */
export function table(rows: readonly (readonly string[])[], right: readonly number[] = []): string[] {
  const cells = rows.map((row) => row.map(printable))
  const widths: number[] = []
  for (const row of cells) for (const [i, cell] of row.entries()) widths[i] = Math.max(widths[i] ?? 0, cell.length)
  const pad = (cell: string, i: number): string =>
    right.includes(i) ? cell.padStart(widths[i]!) : cell.padEnd(widths[i]!)
  return cells.map((row) => row.map(pad).join('  ').trimEnd())
}
