import { jsonText } from '../record/json-writer.js'
import { type Fields, getKey, isFields, keysOf, TypedNumber, type Value } from '../record/value.js'

/** One place where two answers differ. `undefined` means that the answer has nothing there. */
export interface Difference extends Fields {
  /** The place in the request's `docs`. Absent where one side refused the whole request. */
  doc?: number
  path: string
  cluster: Value | undefined
  lazaret: Value | undefined
}

/** `2` and `2.0` differ, since an index maps them to different types. `1e3` and `1000.0` do not. */
function canonical(value: Value): string {
  return String(jsonText(value instanceof TypedNumber ? new TypedNumber(value.kind, value.value) : value))
}

function valueDifferences(cluster: Value | undefined, lazaret: Value | undefined, path: string): Difference[] {
  const child = (key: string | number): string => (path === '' ? String(key) : `${path}.${key}`)
  if (isFields(cluster) && isFields(lazaret)) {
    const keys = [...new Set([...keysOf(cluster), ...keysOf(lazaret)])]
    return keys.flatMap((key) => valueDifferences(getKey(cluster, key), getKey(lazaret, key), child(key)))
  }
  if (Array.isArray(cluster) && Array.isArray(lazaret) && cluster.length === lazaret.length)
    return cluster.flatMap((item, i) => valueDifferences(item, lazaret[i], child(i)))
  const same = cluster !== undefined && lazaret !== undefined && canonical(cluster) === canonical(lazaret)
  return same ? [] : [{ path, cluster, lazaret }]
}

/** What became of a document, in a word or a reason. */
function outcome(answer: Value | undefined): string {
  if (!isFields(answer)) return 'dropped'
  return isFields(answer.error) ? `failed: ${answer.error.reason}` : 'passed'
}

/** Compares two entries of a `_simulate` response's `docs`. The wording of errors and `_ingest` are left out. */
function answerDifferences(cluster: Value | undefined, lazaret: Value | undefined): Difference[] {
  if (isFields(cluster) && isFields(cluster.doc) && isFields(lazaret) && isFields(lazaret.doc))
    return valueDifferences({ ...cluster.doc, _ingest: undefined }, { ...lazaret.doc, _ingest: undefined }, '')
  const [theirs, ours] = [outcome(cluster), outcome(lazaret)]
  return theirs.split(':')[0] === ours.split(':')[0] ? [] : [{ path: '', cluster: theirs, lazaret: ours }]
}

/** Where two `_simulate` responses differ. Both refusing the request, or both failing a document, is agreement. */
export function responseDifferences(cluster: Fields, lazaret: Fields): Difference[] {
  const [theirs, ours] = [cluster.docs, lazaret.docs]
  if (Array.isArray(theirs) && Array.isArray(ours))
    return ours.flatMap((answer, doc) => answerDifferences(theirs[doc], answer).map((found) => ({ doc, ...found })))
  const verdict = ({ error }: Fields): string => (isFields(error) ? `refused: ${error.reason}` : 'accepted')
  return theirs === ours ? [] : [{ path: '', cluster: verdict(cluster), lazaret: verdict(lazaret) }]
}
