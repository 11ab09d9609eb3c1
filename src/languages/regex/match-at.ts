/** Runs a regex with the `y` or `g` flag from `at`. Its `lastIndex` is then the end of the match. */
export function matchAt(regex: RegExp, text: string, at: number): RegExpExecArray | null {
  regex.lastIndex = at
  return regex.exec(text)
}
