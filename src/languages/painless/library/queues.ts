import type { Value } from '../../../record/value.js'
import { edit, kept } from '../runtime/run.js'
import { itemAtEnd } from './collection.js'
import { aliases, type JavaClass, methods, statics } from './declare.js'
import { classOf, variant } from './lineage.js'
import { listConstructors } from './list.js'

/** Queues and stacks are lists. A `Stack` keeps its top at the end, and a deque at the start. */
function isStack(list: Value[]): boolean {
  return classOf(list) === 'Stack'
}

function addFirst(list: Value[], item: Value): boolean {
  return edit(list).unshift(kept(item)) > 0
}

function addLast(list: Value[], item: Value): boolean {
  return edit(list).push(kept(item)) > 0
}

function take(list: Value[], index: 0 | -1): Value {
  const item = itemAtEnd(list, index)
  edit(list).splice(index, 1)
  return item
}

export function queueClasses(): JavaClass[] {
  const deque: JavaClass = {
    name: 'Deque',
    parents: ['List'],
    test: Array.isArray,
    methods: methods<Value[]>()({
      'addFirst(def)': addFirst,
      'addLast(def)': addLast,
      'offer(def):boolean': addLast,
      'offerFirst(def):boolean': addFirst,
      'offerLast(def):boolean': addLast,
      'push(def):def': (list, item) => {
        const add = isStack(list) ? addLast : addFirst
        add(list, item)
        return item
      },
      'pop():def': (list) => take(list, isStack(list) ? -1 : 0),
      'remove():def': (list) => take(list, 0),
      'removeFirst():def': (list) => take(list, 0),
      'removeLast():def': (list) => take(list, -1),
      'poll():def': (list) => edit(list).shift(),
      'pollFirst():def': (list) => edit(list).shift(),
      'pollLast():def': (list) => edit(list).pop(),
      'peek():def': (list) => (isStack(list) ? itemAtEnd(list, -1) : list[0]),
      'peekFirst():def': (list) => list[0],
      'peekLast():def': (list) => list.at(-1),
      'getFirst():def': (list) => itemAtEnd(list, 0),
      'getLast():def': (list) => itemAtEnd(list, -1),
      'empty():boolean': (list) => list.length === 0,
    }),
  }
  return [
    deque,
    ...variant(deque, 'ArrayDeque', listConstructors()),
    ...variant(deque, 'LinkedList', listConstructors()),
    ...aliases(deque, 'Queue'),
    ...variant(deque, 'Stack', statics({ 'new():Stack': () => [] })),
  ]
}
