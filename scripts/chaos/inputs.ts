import { Random } from './random.js'

export const MAX_RECORD_BYTES = 16_384

export interface Nature {
  /** How many in 100,000 inputs are of this kind. The rest are `plain`. */
  readonly share: number
  /** The class that it must be quarantined with. */
  readonly poison?: string
  /** It must become a document when it is replayed after the fix. */
  readonly mends?: true
}

const KINDS = {
  plain: { share: 0 },
  /** One of many writes to an explicit id. */
  update: { share: 20_000 },
  /** Goes to a second index, which refuses `refused` records. */
  side: { share: 4000 },
  noise: { share: 500 },
  truncated: { share: 200, poison: 'VALIDATION' },
  binary: { share: 200, poison: 'VALIDATION' },
  oversized: { share: 10, poison: 'VALIDATION' },
  comma: { share: 1200, poison: 'TRANSFORM', mends: true },
  /** Has an explicit id of its own. */
  'named-comma': { share: 600, poison: 'TRANSFORM', mends: true },
  /** Has the id of an `update`, whose document a replay must leave alone. */
  'rival-comma': { share: 100, poison: 'TRANSFORM' },
  runaway: { share: 1, poison: 'TIMEOUT', mends: true },
  hanging: { share: 2, poison: 'TIMEOUT', mends: true },
  conflict: { share: 400, poison: 'REJECTED', mends: true },
  refused: { share: 100, poison: 'TRANSIENT', mends: true },
  throwing: { share: 200, poison: 'UNKNOWN', mends: true },
} as const satisfies Record<string, Nature>

export type Kind = keyof typeof KINDS

export interface Input {
  readonly n: number
  readonly kind: Kind
  /** The explicit `_id`. */
  readonly id: string | undefined
  readonly cents: number
}

export const PARTITIONS = 4

const NAMES = Object.keys(KINDS) as Kind[]
const HOT_IDS = 64
const WRITES_PER_ID = 5

export function natureOf({ kind }: Input): Nature {
  return KINDS[kind]
}

export function isForSideIndex({ kind }: Input): boolean {
  return kind === 'side' || kind === 'refused'
}

/** All writes to one id share a partition. */
export function partitionOf({ n, id }: Input): number {
  return (id === undefined ? n : Number(id.split('-')[1])) % PARTITIONS
}

export function noteOf({ n, kind }: Input): string {
  return kind === 'oversized' ? 'x'.repeat(MAX_RECORD_BYTES + (n % 100_000)) : `café ${n % 977}`
}

export function bytesOf(input: Input): Buffer {
  const { n, kind, id, cents } = input
  const amount = (cents / 100).toFixed(2)
  const text = JSON.stringify({
    n,
    kind,
    event_id: id,
    tenant: `tenant-${n % 7}`,
    amount: kind.endsWith('comma') ? amount.replace('.', ',') : amount,
    count: kind === 'conflict' ? 'many' : 1,
    note: noteOf(input),
  })
  if (kind === 'binary') return Buffer.from(text, 'latin1')
  return Buffer.from(kind === 'truncated' ? text.slice(0, -9) : text)
}

function drawKind(random: Random): Kind {
  let ticket = random.below(100_000)
  for (const kind of NAMES) {
    ticket -= KINDS[kind].share
    if (ticket < 0) return kind
  }
  return 'plain'
}

/**
 * The first inputs are one of each kind. The last go to the side index on every partition: a refused record is only
 * to blame once a later one gets through, and until then it is an outage.
 */
export function generateInputs(seed: number, count: number): Input[] {
  const random = new Random(seed)
  let updated: string | undefined
  return Array.from({ length: count }, (_, n): Input => {
    const kind = n >= count - PARTITIONS ? 'side' : (NAMES[n] ?? drawKind(random))
    // Most ids are written a few times in quick succession, and a few all through the run.
    if (kind === 'update')
      updated =
        random.below(20) === 0
          ? `hot-${random.below(HOT_IDS)}`
          : `key-${Math.floor(n / WRITES_PER_ID ** 2) + random.below(50)}`
    const id = kind === 'update' || kind === 'rival-comma' ? updated : kind === 'named-comma' ? `own-${n}` : undefined
    return { n, kind, id, cents: random.below(1_000_000) }
  })
}
