/** A piece of JavaScript in which every outside value is a quoted literal or a reference, never spliced text. */
export class Code {
  constructor(
    readonly fragments: readonly string[],
    readonly holes: readonly unknown[],
  ) {}
}

/** Strings become quoted literals, `Code` is inlined, and anything else is passed by reference. */
export function js(fragments: TemplateStringsArray, ...holes: unknown[]): Code {
  return new Code(fragments, holes)
}

export function joinCode(pieces: readonly Code[], separator: '' | ',' | '+' | ';' = ''): Code {
  return new Code(['', ...pieces.map((_, i) => (i < pieces.length - 1 ? separator : ''))], pieces)
}

/** A generated variable. The name comes from a number, so that user text cannot reach it. */
export function variable(number: number): Code {
  return new Code([`v${Math.trunc(number)}`], [])
}

function render(code: Code, references: Map<unknown, string>): string {
  let text = code.fragments[0]!
  code.holes.forEach((hole, i) => {
    text += renderHole(hole, references) + code.fragments[i + 1]!
  })
  return text
}

function renderHole(hole: unknown, references: Map<unknown, string>): string {
  if (hole instanceof Code) return render(hole, references)
  if (typeof hole === 'string') return JSON.stringify(hole)
  if (typeof hole === 'number') return Object.is(hole, -0) ? '(-0)' : `(${hole})`
  if (typeof hole === 'bigint') return `(${hole}n)`
  if (typeof hole === 'boolean' || hole === null || hole === undefined) return String(hole)
  let name = references.get(hole)
  if (name === undefined) {
    name = `$${references.size}`
    references.set(hole, name)
  }
  return name
}

let generated = 0

/** Evaluates an expression. Each result has inline caches of its own, which is the point of generating it. */
export function generate<T>(expression: Code): T {
  const references = new Map<unknown, string>()
  const body = render(expression, references)
  // V8 folds `const` slots but not parameters, and shares type feedback between identical sources.
  const constants = [...references.values()].map((name, i) => `const ${name} = scope[${i}];`).join('')
  return new Function('scope', `'use strict';/*${generated++}*/${constants}return (${body})`)([
    ...references.keys(),
  ]) as T
}
