import { lazy } from '../../../support/lazy.js'
import { CASTS } from '../runtime/casts.js'
import { allowlist } from './allowlist.js'
import type { JavaClass, MethodTable } from './declare.js'

export interface Method {
  readonly owner: JavaClass
  readonly name: string
  readonly parameters: readonly string[]
  readonly returns: string
  readonly body: MethodTable[string]
}

function parseTable(owner: JavaClass, table: MethodTable = {}): Method[] {
  return Object.entries(table).map(([signature, body]) => {
    const [name, list, returns] = signature.split(/\(|\):?/) as [string, string, string]
    return { owner, name, parameters: list === '' ? [] : list.split(','), returns: returns || 'void', body }
  })
}

const classes = lazy(() => new Map(allowlist().map((javaClass) => [javaClass.name, javaClass])))

const instanceMethods = lazy(() => {
  const byName = new Map<string, Method[]>()
  for (const owner of classes().values())
    for (const method of parseTable(owner, owner.methods))
      byName.set(method.name, [...(byName.get(method.name) ?? []), method])
  return byName
})

export function classNamed(name: string): JavaClass | undefined {
  return classes().get(name)
}

export function isType(name: string): boolean {
  return name === 'def' || name === 'void' || CASTS.has(name) || (/^[A-Z]/.test(name) && classes().has(name))
}

export function descendsFrom(name: string, ancestor: string): boolean {
  if (name === ancestor || ancestor === 'Object') return true
  return classNamed(name)?.parents?.some((parent) => descendsFrom(parent, ancestor)) ?? false
}

/** The methods of every class that have this name, the most specific class first. */
export function methodsNamed(name: string): readonly Method[] {
  return instanceMethods().get(name) ?? []
}

export function staticsOf(type: string, table: 'statics' | 'constants'): Method[] {
  const owner = classNamed(type)
  return owner === undefined ? [] : parseTable(owner, owner[table])
}
