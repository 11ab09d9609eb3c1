import { type ByteWriter, Packed } from '../../record/byte-writer.js'
import { Failure, invalid } from '../../record/failure.js'
import { asName } from '../../record/identity.js'
import { writeJson } from '../../record/json-writer.js'
import type { BulkAction } from '../../record/origin.js'
import { type IngestRecord, NO_DOCUMENT } from '../../record/record.js'
import { type Fields, isFields, textOf, type Value } from '../../record/value.js'
import { memoize } from '../../support/memoize.js'
import type { Write } from './request.js'

const MAX_ID_BYTES = 512
const VERSION_TYPES = ['internal', 'external', 'external_gt', 'external_gte']
const END_OF_ACTION = new Packed('}}\n')
const ROUTING = new Packed(',"routing":')

function rejected(code: string, message: string): Failure {
  return new Failure('REJECTED', code, message)
}

/** The engine replaces a lone surrogate, so that distinct names collide, and one in an index name can stall a cluster. */
function nameProblem(what: string, code: string, name: Value): Failure | undefined {
  if (typeof name !== 'string') return rejected(code, `${what} is a map or a list, not text`)
  if (name === '') return rejected(code, `${what} is empty`)
  return name.isWellFormed() ? undefined : invalid('LoneSurrogate', `${what} holds half of a surrogate pair`)
}

function idProblem(id: Value): Failure | undefined {
  if (typeof id === 'string' && id.length * 3 > MAX_ID_BYTES && Buffer.byteLength(id) > MAX_ID_BYTES) {
    return rejected('InvalidId', `_id is longer than ${MAX_ID_BYTES} bytes`)
  }
  return nameProblem('_id', 'InvalidId', id)
}

function writeId(out: ByteWriter, { id, receipt: { origin }, slot }: IngestRecord): void {
  if (id !== undefined || origin.writeDerivedId === undefined)
    out.string((id as string | undefined) ?? origin.derivedId(slot))
  else {
    out.byte(0x22)
    origin.writeDerivedId(slot, out)
    out.byte(0x22)
  }
}

/** The rarer keys of an action line. A bad value in any of them would fail the whole request. */
function actionKeys(metadata: Fields, action: BulkAction): Fields | Failure {
  const keys: Fields = {}
  for (const key of ['version', 'if_seq_no', 'if_primary_term']) {
    const value = metadata[`_${key}`] ?? undefined
    if (value === undefined) continue
    const digits = textOf(value)
    if (!/^\d{1,19}$/.test(digits) || BigInt(digits) >= 2n ** 63n)
      return rejected('InvalidVersion', `_${key} is not a whole number from 0 up`)
    keys[key] = BigInt(digits)
  }
  keys.version_type = asName(metadata._version_type)
  const isExternal = keys.version_type !== undefined && keys.version_type !== 'internal'
  if (isExternal && !VERSION_TYPES.includes(keys.version_type as string))
    return rejected('InvalidVersion', '_version_type is not a known type')
  if (isExternal !== (keys.version !== undefined))
    return rejected('InvalidVersion', '_version and an external _version_type go together')
  if (isExternal && action === 'create') return rejected('InvalidVersion', 'a create takes no external version')
  if (isFields(metadata._dynamic_templates)) keys.dynamic_templates = metadata._dynamic_templates
  return keys
}

/** Writes records as bulk lines, and refuses each one that could fail the request around it. */
export class Encoder {
  private readonly dataStreams = new Set<string>()
  private readonly packed = memoize((text: string) => new Packed(text))
  private last = { index: '', action: '', ranPipeline: false, opening: new Packed('') }

  constructor(
    private readonly index: string,
    private readonly action: BulkAction,
  ) {}

  /** On success the record lets go of its document, so that it dies young. On failure nothing is written. */
  encode(out: ByteWriter, record: IngestRecord): Failure | undefined {
    const start = out.length
    const failure =
      this.writeAction(out, record) ?? (record.action === 'delete' ? undefined : writeJson(out, record.doc))
    if (failure !== undefined) {
      out.length = start
      return failure
    }
    if (record.action !== 'delete') out.byte(0x0a)
    record.doc = NO_DOCUMENT
    record.ingest = undefined
    return undefined
  }

  /** A data stream takes only `create`. This write becomes one, and so do later ones to the same target. */
  switchToCreate(write: Write): void {
    const { record, bytes } = write
    if (this.dataStreams.size > 10_000) this.dataStreams.clear()
    this.dataStreams.add(record.index as string)
    record.action = 'create'
    write.bytes = Buffer.concat([Buffer.from('{"create"'), bytes.subarray('{"index"'.length)])
  }

  private writeAction(out: ByteWriter, record: IngestRecord): Failure | undefined {
    const index = asName(record.index) ?? this.index
    const { id } = record
    const routing = record.routing === undefined ? undefined : asName(record.routing) || undefined
    const problem =
      (index === this.last.index && index !== '' ? undefined : nameProblem('_index', 'InvalidIndex', index)) ??
      (id === undefined ? undefined : idProblem(id)) ??
      (routing === undefined ? undefined : nameProblem('_routing', 'InvalidRouting', routing))
    if (problem !== undefined) return problem
    if (id === undefined && record.action === 'delete') return rejected('InvalidId', 'a delete names no _id')
    record.index = index
    record.routing = routing
    record.action ??= this.action
    if (this.dataStreams.size > 0 && record.action === 'index' && this.dataStreams.has(index as string))
      record.action = 'create'
    out.packed(this.opening(index as string, record.action, record.pipeline !== undefined))
    writeId(out, record)
    if (routing !== undefined) {
      out.packed(ROUTING)
      out.string(routing as string)
    }
    const failure = record.metadata && this.writeRareKeys(out, record.metadata, record.action)
    out.packed(END_OF_ACTION)
    return failure
  }

  private writeRareKeys(out: ByteWriter, metadata: Fields, action: BulkAction): Failure | undefined {
    const keys = actionKeys(metadata, action)
    if (keys instanceof Failure) return keys
    for (const [key, value] of Object.entries(keys)) {
      if (value === undefined) continue
      out.ascii(`,"${key}":`)
      const failure = writeJson(out, value)
      if (failure !== undefined) return failure
    }
    return undefined
  }

  private opening(index: string, action: BulkAction, ranPipeline: boolean): Packed {
    const { last } = this
    if (index === last.index && action === last.action && ranPipeline === last.ranPipeline) return last.opening
    // `_none` keeps the index's default pipeline from running on a document that ours has already changed.
    const pipeline = ranPipeline && action !== 'delete' ? '"pipeline":"_none",' : ''
    const opening = this.packed(`{"${action}":{"_index":${JSON.stringify(index)},${pipeline}"_id":`)
    this.last = { index, action, ranPipeline, opening }
    return opening
  }
}
