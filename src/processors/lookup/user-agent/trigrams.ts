/** What a text must hold for a regex to match it, in hashes of three characters in a row, with case ignored. */
export type Need = number | { readonly all: boolean; readonly of: readonly Need[] }

export const TRIGRAM_HASHES = 2 ** 18

/** Six bits a character, chosen so that letters, digits and the common signs do not collide. */
export function nextTrigram(previous: number, code: number): number {
  const folded = code >= 0x61 && code <= 0x7a ? code - 0x20 : code
  return ((previous << 6) | (folded & 0x3f)) & (TRIGRAM_HASHES - 1)
}

const ATOM =
  /\[(?:\\.|[^\]\\])*\]|\\(?:x..|u....|c.|\d+|k<\w+>|.)|\((?:\?(?:[:=!]|<[=!]|<\w+>))?|[*+?]\??|\{\d+(?:,\d*)?\}\??|./gs
const QUANTIFIER = /^(?:[*+?]|\{\d)/
const ALLOWS_NONE = /^(?:[*?]|\{0)/
/** ASCII only, because other letters change case in ways that `nextTrigram` does not follow. */
const LITERAL = /^(?:\\[ -/:-@[-`{-~]|(?![.^$\\])[ -~])$/

function combine(all: boolean, of: Need[]): Need {
  return of.length === 1 ? of[0]! : { all, of }
}

/** Takes atoms up to the end of the regex or of the group. `undefined` where any text might match. */
function alternatives(atoms: string[]): Need | undefined {
  const branches: Need[][] = [[]]
  let trigram = 0
  let run = 0
  for (let atom = atoms.pop(); atom !== undefined && atom !== ')'; atom = atoms.pop()) {
    const group = atom[0] === '(' ? alternatives(atoms) : undefined
    const quantifier = QUANTIFIER.test(atoms.at(-1) ?? '') ? atoms.pop()! : ''
    const isRequired = !ALLOWS_NONE.test(quantifier)
    if (atom === '|') branches.push([])
    else if (group !== undefined && isRequired && !atom.endsWith('!')) branches.at(-1)!.push(group)
    const isLiteral = isRequired && atom !== '|' && atom !== '(' && LITERAL.test(atom)
    if (isLiteral) trigram = nextTrigram(trigram, atom.charCodeAt(atom.length - 1))
    run = isLiteral ? run + 1 : 0
    if (run >= 3) branches.at(-1)!.push(trigram)
    if (quantifier !== '') run = 0
  }
  if (branches.some((needs) => needs.length === 0)) return undefined
  return combine(
    false,
    branches.map((needs) => combine(true, needs)),
  )
}

export function needOf(source: string): Need | undefined {
  return alternatives([...(source.match(ATOM) ?? [])].reverse())
}
