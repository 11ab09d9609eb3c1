import type { Value } from '../../../record/value.js'
import { ValueObject } from '../runtime/objects.js'

/** A class whose instances are told apart by a name alone. */
export class Named extends ValueObject {
  constructor(
    readonly className: string,
    readonly name: string,
  ) {
    super()
  }

  override toString(): string {
    return this.name
  }
}

export function isNamed(className: string): (value: Value) => boolean {
  return (value) => value instanceof Named && value.className === className
}
