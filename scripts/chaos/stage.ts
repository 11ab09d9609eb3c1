/** The custom stage of the topology under test, with the two bugs that give `TIMEOUT` and `UNKNOWN` until the fix. */
export default function stage(doc: { kind: string; fixed?: boolean }): Promise<never> | undefined {
  if (doc.fixed) return undefined
  if (doc.kind === 'throwing') throw new TypeError('a bug in the stage')
  return doc.kind === 'hanging' ? new Promise(() => {}) : undefined
}
