import type { Resources } from '../pipeline/processor.js'
import { isFields, type Value } from '../record/value.js'
import { ConfigError, type KeyPath } from '../support/errors.js'

/** By processor, the option that names a file or a server. */
const REACHES_OUT = new Map([
  ['enrich', 'policy'],
  ['user_agent', 'regex_file'],
])

/** It looks everywhere, since `foreach` and `on_failure` hold processors too. */
function pathThatReachesOut(value: Value | undefined): KeyPath | undefined {
  if (!Array.isArray(value) && !isFields(value)) return undefined
  for (const [key, child] of Object.entries(value)) {
    const option = REACHES_OUT.get(key)
    if (option !== undefined && isFields(child) && (child[option] ?? null) !== null) return [key, option]
    const below = pathThatReachesOut(child)
    if (below !== undefined) return [key, ...below]
  }
  return undefined
}

/** Whoever may send a request must not thereby read this machine's files or call its neighbours. Named pipelines may. */
export function refuseOutsideAccess(definition: unknown, { pipelines }: Resources): void {
  if ([...(pipelines?.values() ?? [])].includes(definition)) return
  const path = pathThatReachesOut(definition as Value)
  if (path === undefined) return
  throw new ConfigError(
    'a pipeline in a request cannot name a file or a server; save it among the named pipelines and simulate it by name',
    path,
  )
}
