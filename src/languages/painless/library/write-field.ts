import { quoted } from '../../../record/failure.js'
import { dynamicField, type Field } from '../../../record/field.js'
import { getKey, type Value } from '../../../record/value.js'
import { memoize } from '../../../support/memoize.js'
import { illegalArgument, unsupported } from '../runtime/exceptions.js'
import { JavaObject } from '../runtime/objects.js'
import { edit, kept, run } from '../runtime/run.js'
import { instanceOf, type JavaClass, methods, statics } from './declare.js'

/** The class that holds `$(…)` and `field(…)`. No script can spell its name. */
export const GLOBALS = '<global>'

const knownField = memoize(dynamicField)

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
    // The path may lead through a part of params that this run has put in the document. Or it may leave one in
    // `_ingest`, which is never settled.
    const mayShareParams = run.needsSettling || this.path.startsWith('_ingest.')
    if (run.params !== undefined && mayShareParams) run.params.isChanged = true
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

export function writeFieldClasses(): JavaClass[] {
  return [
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
  ]
}
