import { Failure, quoted } from '../../../record/failure.js'
import { dynamicField, type Field } from '../../../record/field.js'
import { parseJson } from '../../../record/json-reader.js'
import { jsonText } from '../../../record/json-writer.js'
import { getKey, isFields, type Value } from '../../../record/value.js'
import { type Network, parseAddress, parseNetwork } from '../../../support/ip-address.js'
import { memoize } from '../../../support/memoize.js'
import { asString } from '../runtime/casts.js'
import { orderedKeys } from '../runtime/key-order.js'
import { keyValue } from '../runtime/keys.js'
import { illegalArgument, JavaObject, unsupported } from '../runtime/objects.js'
import { edit, kept, run } from '../runtime/run.js'
import { show } from '../runtime/text.js'
import { instanceOf, type JavaClass, methods, statics } from './declare.js'
import { copyBetween } from './list.js'
import { Named } from './named.js'
import { nowMillis } from './time/temporal.js'

/** The class that holds `$(…)` and `field(…)`. No script can spell its name. */
export const GLOBALS = '<global>'

const knownNetwork = memoize(parseNetwork)
const knownField = memoize(dynamicField)

class Cidr extends Named {
  readonly network: Network

  constructor(text: string) {
    super('CIDR', text)
    const network = knownNetwork(text)
    if (network === undefined) throw illegalArgument(`${quoted(text)} is not an IP address or a CIDR block`)
    this.network = network
  }
}

function contains({ network }: Cidr, text: Value): boolean {
  if (text === null || text === '') return false
  const address = parseAddress(asString(text))
  if (address === undefined) throw illegalArgument(`${quoted(asString(text))} is not an IP address`)
  return address >= network.first && address <= network.last
}

/** Elasticsearch's `field('a.b')`. */
class WriteField extends JavaObject {
  readonly className = 'WriteField'
  private readonly field: Field

  constructor(readonly path: string) {
    super()
    const field = knownField(path)
    if (field === undefined) throw illegalArgument(`${quoted(path)} is not a field path`)
    this.field = field
  }

  /** A key that holds the dots itself counts too. */
  read(): Value | undefined {
    const nested = this.field.get(run.record!)
    return nested === undefined && this.path.includes('.') ? getKey(run.record!.doc, this.path) : nested
  }

  values(): Value[] {
    const value = this.read()
    return Array.isArray(value) ? value : value === undefined ? [] : [value]
  }

  /** `undefined` removes it. */
  write(value: Value | undefined): this {
    if (run.isReadOnly) throw unsupported('a condition cannot change the document')
    // The path may lead through a part of params that this run has put in the document.
    if (run.params !== undefined && run.needsSettling) run.params.isChanged = true
    if (value === undefined) this.field.remove(run.record!)
    const failure = value === undefined ? undefined : this.field.set(run.record!, kept(value))
    if (failure !== undefined) throw illegalArgument(failure.message)
    return this
  }
}

function itemAt(field: WriteField, index: number, fallback: Value): Value {
  const item = field.values()[index]
  return item === undefined ? fallback : item
}

function unlessFailed<T>(result: T | Failure): T {
  if (result instanceof Failure) throw illegalArgument(result.message)
  return result
}

/** A copy that JSON can hold, within the budget, with its keys in Java's order. */
function plainCopy(value: Value): Value {
  kept(value)
  if (value instanceof JavaObject) {
    const stored = value.stored()
    return stored === undefined || stored === value ? value.toJSON() : plainCopy(stored)
  }
  if (Array.isArray(value)) return value.map(plainCopy)
  if (!isFields(value)) return value
  return Object.fromEntries(orderedKeys(value).map((name) => [show(keyValue(name)), plainCopy(value[name]!)]))
}

export function ingestClasses(): JavaClass[] {
  return [
    {
      name: 'CIDR',
      test: instanceOf(Cidr),
      statics: statics({ 'new(String):CIDR': (text) => new Cidr(text) }),
      methods: methods<Cidr>()({ 'contains(def):boolean': contains }),
    },
    {
      name: 'WriteField',
      test: instanceOf(WriteField),
      methods: methods<WriteField>()({
        'getName():String': ({ path }) => path,
        'exists():boolean': (self) => self.read() !== undefined,
        'isEmpty():boolean': (self) => self.values().length === 0,
        'size():int': (self) => self.values().length,
        'get(def):def': (self, fallback) => itemAt(self, 0, fallback),
        'get(int,def):def': itemAt,
        'set(def):def': (self, value) => self.write(value),
        'remove()': (self) => self.write(undefined),
        'append(def):def': (self, value) => {
          const values = self.values()
          edit(values).push(kept(value))
          return self.write(values)
        },
      }),
    },
    {
      name: GLOBALS,
      statics: statics({
        'field(String):WriteField': (path) => new WriteField(path),
        '$(String,def):def': (path, fallback) => itemAt(new WriteField(path), 0, fallback),
      }),
    },
    {
      name: 'System',
      statics: statics({
        'currentTimeMillis():long': nowMillis,
        'nanoTime():long': () => BigInt(nowMillis()) * 1_000_000n,
        'arraycopy(Array,int,Array,int,int)': copyBetween,
      }),
    },
    {
      name: 'Json',
      statics: statics({
        'load(String):def': (text) => unlessFailed(parseJson(text)),
        'dump(def):String': (value) => unlessFailed(jsonText(plainCopy(value))),
      }),
    },
    // Its methods are made for each script, from the processors of the same names.
    { name: 'Processors' },
  ]
}
