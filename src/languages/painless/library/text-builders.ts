import type { Value } from '../../../record/value.js'
import { allocate, checkTextLength, concatenate } from '../runtime/budget.js'
import { asString, isInt } from '../runtime/casts.js'
import { checkIndex, checkRange, noSuchElement } from '../runtime/exceptions.js'
import { JavaObject, StringBuilder } from '../runtime/objects.js'
import { show } from '../runtime/text.js'
import { characterText } from './character.js'
import { aliases, instanceOf, type JavaClass, methods, statics } from './declare.js'
import { sequenceMethods } from './string.js'

function splice(builder: StringBuilder, start: number, end: number, inserted: string): StringBuilder {
  const { text } = builder
  checkRange(start, Math.min(end, text.length), text.length, 'String')
  builder.text = concatenate(text.slice(0, start), inserted) + text.slice(end)
  checkTextLength(builder.text.length)
  return builder
}

function append(builder: StringBuilder, text: string): StringBuilder {
  allocate(text.length)
  builder.text = concatenate(builder.text, text)
  return builder
}

function builderClasses(): JavaClass[] {
  const constructors = statics({
    'new():StringBuilder': () => new StringBuilder(''),
    'new(def):StringBuilder': (start) => new StringBuilder(isInt(start) ? '' : asString(start)),
  })
  const builder: JavaClass = {
    name: 'StringBuilder',
    parents: ['CharSequence'],
    test: instanceOf(StringBuilder),
    statics: constructors,
    methods: {
      ...sequenceMethods<StringBuilder>(({ text }) => text),
      ...methods<StringBuilder>()({
        'append(def):StringBuilder': (self, value) => append(self, show(value)),
        'append(String,int,int):StringBuilder': (self, text, start, end) => {
          checkRange(start, end, text.length)
          return append(self, text.slice(start, end))
        },
        'appendCodePoint(int):StringBuilder': (self, code) => append(self, characterText(code)),
        'insert(int,def):StringBuilder': (self, at, value) => splice(self, at, at, show(value)),
        'delete(int,int):StringBuilder': (self, start, end) => splice(self, start, end, ''),
        'deleteCharAt(int):StringBuilder': (self, at) => splice(self, checkIndex(at, self.text.length), at + 1, ''),
        'replace(int,int,String):StringBuilder': splice,
        'setCharAt(int,char)': (self, at, code) =>
          splice(self, checkIndex(at, self.text.length, 'String'), at + 1, String.fromCharCode(code)),
        'setLength(int)': (self, length) => {
          checkTextLength(checkIndex(length, 2 ** 31, 'String'))
          self.text = self.text.slice(0, length).padEnd(length, '\0')
        },
        'reverse():StringBuilder': (self) => {
          allocate(self.text.length * 8)
          self.text = [...self.text].reverse().join('')
          return self
        },
      }),
    },
  }
  return [builder, ...aliases(builder, 'StringBuffer', constructors)]
}

class StringJoiner extends JavaObject {
  readonly className = 'StringJoiner'
  joined: string | undefined = undefined
  whenEmpty: string | undefined = undefined

  constructor(
    readonly separator: string,
    private readonly prefix = '',
    private readonly suffix = '',
  ) {
    super()
  }

  override toString(): string {
    if (this.joined === undefined) return this.whenEmpty ?? this.prefix + this.suffix
    return this.prefix + this.joined + this.suffix
  }
}

class StringTokenizer extends JavaObject {
  readonly className = 'StringTokenizer'

  constructor(
    private readonly text: string,
    public delimiters = ' \t\n\r\f',
    private readonly returnsDelimiters = false,
    private at = 0,
  ) {
    super()
  }

  private skip(from: number, overDelimiters: boolean): number {
    let at = from
    while (at < this.text.length && this.delimiters.includes(this.text[at]!) === overDelimiters) at++
    return at
  }

  private start(): number {
    return this.returnsDelimiters ? this.at : this.skip(this.at, true)
  }

  hasNext(): boolean {
    return this.start() < this.text.length
  }

  next(): Value {
    if (!this.hasNext()) throw noSuchElement()
    const start = this.start()
    this.at = Math.max(start + 1, this.skip(start, false))
    return this.text.slice(start, this.at)
  }

  remaining(): number {
    const rest = new StringTokenizer(this.text, this.delimiters, this.returnsDelimiters, this.at)
    let count = 0
    for (; rest.hasNext(); count++) rest.next()
    return count
  }
}

export function textBuilderClasses(): JavaClass[] {
  return [
    ...builderClasses(),
    {
      name: 'StringJoiner',
      test: instanceOf(StringJoiner),
      statics: statics({
        'new(String):StringJoiner': (separator) => new StringJoiner(separator),
        'new(String,String,String):StringJoiner': (...parts) => new StringJoiner(...parts),
      }),
      methods: methods<StringJoiner>()({
        'add(def):StringJoiner': (self, item) => {
          const text = asString(item ?? 'null')
          self.joined = self.joined === undefined ? text : concatenate(self.joined, self.separator + text)
          return self
        },
        'setEmptyValue(String):StringJoiner': (self, text) => Object.assign(self, { whenEmpty: text }),
        'length():int': (self) => self.toString().length,
      }),
    },
    {
      name: 'StringTokenizer',
      test: instanceOf(StringTokenizer),
      statics: statics({
        'new(String):StringTokenizer': (text) => new StringTokenizer(text),
        'new(String,String):StringTokenizer': (text, delimiters) => new StringTokenizer(text, delimiters),
        'new(String,String,boolean):StringTokenizer': (...parts) => new StringTokenizer(...parts),
      }),
      methods: methods<StringTokenizer>()({
        'hasMoreTokens():boolean': (self) => self.hasNext(),
        'hasMoreElements():boolean': (self) => self.hasNext(),
        'nextToken():String': (self) => self.next(),
        'nextElement():String': (self) => self.next(),
        'nextToken(String):String': (self, delimiters) => Object.assign(self, { delimiters }).next(),
        'countTokens():int': (self) => self.remaining(),
      }),
    },
  ]
}
