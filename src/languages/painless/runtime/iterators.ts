import type { Value } from '../../../record/value.js'
import { KeyedCollection } from './collections.js'
import { illegalArgument, JavaException, noSuchElement, nullPointer } from './exceptions.js'
import { JavaArray, JavaObject } from './objects.js'
import { edit, kept } from './run.js'

function concurrentModification(): JavaException {
  return new JavaException('ConcurrentModificationException', 'a list was changed during a loop over it')
}

export abstract class JavaIterator extends JavaObject {
  readonly className = 'Iterator'
  protected cursor = 0
  private canRemove = false

  abstract hasNext(): boolean
  protected abstract read(index: number): Value
  protected abstract removeLast(): void

  next(): Value {
    if (!this.hasNext()) throw noSuchElement()
    this.canRemove = true
    return this.read(this.cursor++)
  }

  remove(): void {
    if (!this.canRemove) throw new JavaException('IllegalStateException', 'call next() before remove()')
    this.canRemove = false
    this.removeLast()
  }
}

export class ListIterator extends JavaIterator {
  private expectedLength: number

  constructor(private readonly list: Value[]) {
    super()
    this.expectedLength = list.length
  }

  hasNext(): boolean {
    return this.cursor !== this.list.length
  }

  protected read(index: number): Value {
    if (this.list.length !== this.expectedLength) throw concurrentModification()
    return this.list[index]!
  }

  protected removeLast(): void {
    edit(this.list).splice(--this.cursor, 1)
    this.expectedLength--
  }

  set(item: Value): void {
    if (this.cursor === 0) throw new JavaException('IllegalStateException', 'call next() before set()')
    edit(this.list)[Math.min(this.cursor - 1, this.list.length)] = kept(item)
  }
}

class KeyedIterator extends JavaIterator {
  private readonly names: string[]

  constructor(private readonly collection: KeyedCollection) {
    super()
    this.names = collection.names()
  }

  hasNext(): boolean {
    return this.cursor < this.names.length
  }

  protected read(index: number): Value {
    return this.collection.item(this.names[index]!)
  }

  protected removeLast(): void {
    this.collection.removeName(this.names[this.cursor - 1]!)
  }
}

export function iterate(value: Value): JavaIterator {
  if (Array.isArray(value)) return new ListIterator(value)
  if (value instanceof KeyedCollection) return new KeyedIterator(value)
  if (value instanceof JavaArray) return new ListIterator(value.items)
  throw value === null ? nullPointer('loop over') : illegalArgument('only a collection or an array can be looped over')
}
