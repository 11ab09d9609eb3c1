type Tree = { [key: string]: unknown }
type Path = readonly string[]

const ACTIONS = ['index', 'create', 'update', 'delete']
const NEWLINE = 0x0a

const ITEM = {
  _index: '',
  _id: '',
  _version: 1,
  result: 'created',
  _shards: { total: 2, successful: 1, failed: 0 },
  _seq_no: 0,
  _primary_term: 1,
  status: 201,
}
const ENVELOPE = { took: 1, errors: false }

/** The parts of `value` that `filter_path` patterns keep. As on a real server, an object left empty is left out. */
function filtered(value: unknown, paths: readonly Path[]): unknown {
  if (paths.some((path) => path.length === 0)) return value
  if (typeof value !== 'object' || value === null) return undefined
  const kept = Object.entries(value)
    .map(([key, child]) => [
      key,
      filtered(
        child,
        paths.flatMap((path) => below(path, key)),
      ),
    ])
    .filter(([, child]) => child !== undefined)
  return kept.length > 0 ? Object.fromEntries(kept) : undefined
}

function below(path: Path, key: string): Path[] {
  const [head, ...rest] = path
  if (head === '**') return rest.length > 0 ? [path, ...below(rest, key)] : [rest]
  return head === '*' || head === key ? [rest] : []
}

/** Counts the documents of a bulk request and answers that each was created. */
export function answerBulk(
  body: Buffer,
  index: string,
  filterPath: string | null,
): { documents: number; json: string } {
  const paths = filterPath ? filterPath.split(',').map((pattern) => pattern.split('.')) : [[]]
  const sample = { items: Object.fromEntries(ACTIONS.map((action) => [action, ITEM])) }
  const shapes = (filtered(sample, paths) as { items: Record<string, Tree> } | undefined)?.items ?? {}
  const items: Tree[] = []
  let documents = 0
  for (let start = 0; start < body.length; ) {
    // rsyslog leaves an empty line after each document, which real servers allow.
    if (body[start] === NEWLINE) {
      start++
      continue
    }
    documents++
    const end = lineEnd(body, start)
    const header: Record<string, Tree> = JSON.parse(body.toString('utf8', start, end))
    const action = ACTIONS.find((name) => name in header)
    if (!action) throw new Error('Malformed action/metadata line')
    start = (action === 'delete' ? end : lineEnd(body, end + 1)) + 1
    if (!shapes[action]) continue
    const item = { ...shapes[action] }
    if ('_index' in item) item._index = header[action]!._index ?? index
    if ('_id' in item) item._id = header[action]!._id ?? String(documents).padStart(20, 'A')
    items.push({ [action]: item })
  }
  const envelope = filtered(ENVELOPE, paths) as Tree | undefined
  return { documents, json: JSON.stringify({ ...envelope, items: items.length > 0 ? items : undefined }) }
}

function lineEnd(body: Buffer, start: number): number {
  const end = body.indexOf(NEWLINE, start)
  if (end < 0) throw new Error('The bulk request must be terminated by a newline')
  return end
}
