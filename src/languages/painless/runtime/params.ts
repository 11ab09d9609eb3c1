import { deepCopy, type Fields, isFields, type Value } from '../../../record/value.js'

export function containersIn(value: Value | undefined, found = new Set<object>()): Set<object> {
  if ((Array.isArray(value) || isFields(value)) && !found.has(value)) {
    found.add(value)
    for (const child of Object.values(value)) containersIn(child, found)
  }
  return found
}

/** A script's params. They are copied again only after a run has changed them, so large tables cost nothing. */
export class Params {
  value!: Fields
  containers!: Set<object>
  isChanged = true

  constructor(private readonly pristine: Fields) {}

  restore(): void {
    this.value = deepCopy(this.pristine)
    this.containers = containersIn(this.value)
    this.isChanged = false
  }
}
