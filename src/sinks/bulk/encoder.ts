import { type ByteWriter, Packed } from '../../record/byte-writer.js'
import { Failure, invalid } from '../../record/failure.js'
import { asName } from '../../record/identity.js'
import { writeJson } from '../../record/json-writer.js'
import type { BulkAction } from '../../record/origin.js'
import { type IngestRecord, NO_DOCUMENT } from '../../record/record.js'
import { type Fields, isFields, type Value } from '../../record/value.js'
import { textOf } from '../../record/value-text.js'
import { memoize } from '../../support/memoize.js'
import { targetOf, type Write } from './request.js'
import type { Demand } from './verdict.js'

const MAX_ID_BYTES = 512
const MAX_DEMANDING_TARGETS = 10_000
const EXTERNAL_TYPES = ['external', 'external_gt', 'external_gte']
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

/** Whether to keep the index's default pipeline from running: ours has run instead, or a bulk client asked for none. */
function skipsPipeline({ pipeline, receipt, slot }: IngestRecord): boolean {
  return pipeline !== undefined || receipt.origin.requested?.(slot)?.pipeline === '_none'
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
  if (isExternal && !EXTERNAL_TYPES.includes(keys.version_type as string))
    return rejected('InvalidVersion', '_version_type is not a known type')
  if (isExternal !== (keys.version !== undefined))
    return rejected('InvalidVersion', '_version and an external _version_type go together')
  if (isExternal && action === 'create') return rejected('InvalidVersion', 'a create takes no external version')
  const isConditional = keys.if_seq_no !== undefined
  if (isConditional !== (keys.if_primary_term !== undefined))
    return rejected('InvalidVersion', '_if_seq_no and _if_primary_term go together')
  if (isConditional && (isExternal || action === 'create'))
    return rejected('InvalidVersion', 'a create or an external version takes no _if_seq_no')
  // OpenSearch has no such key, so it is sent only where it says something.
  const templates = metadata._dynamic_templates
  if (action !== 'delete' && isFields(templates) && Object.values(templates).some((name) => name !== undefined))
    keys.dynamic_templates = templates
  return keys
}

/** Writes records as bulk lines, and refuses each one that could fail the request around it. */
export class Encoder {
  /** `needs-no-id` includes `needs-create`. */
  private readonly demands = new Map<string, Demand>()
  private readonly packed = memoize((text: string) => new Packed(text))
  private last = { index: '', action: '', noPipeline: false, opening: new Packed('') }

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

  /** Changes a write, and later ones to its index, to what that index demands. `false` means that it was so already. */
  comply(write: Write, demand: Demand): boolean {
    const { record, bytes } = write
    const end = bytes.indexOf(0x0a)
    const old = bytes.toString('utf8', 0, end)
    let line = old.replace(/^\{"index"/, '{"create"')
    if (demand === 'needs-no-id')
      line = line.replace(`"_id":"${record.receipt.origin.derivedId(record.slot)}"`, '"_id":null')
    if (line === old) return false
    write.bytes = Buffer.concat([Buffer.from(line), bytes.subarray(end)])
    record.action = 'create'
    // A try whose answer was lost met the same refusal, so a conflict would be with another record.
    write.mayHaveLanded = false
    if (this.demands.size > MAX_DEMANDING_TARGETS) this.demands.clear()
    if (this.demands.get(targetOf(record)) !== 'needs-no-id') this.demands.set(targetOf(record), demand)
    return true
  }

  /** Whether the record is written under its derived id, which no other record has. */
  usesDerivedId(record: IngestRecord): boolean {
    return record.id === undefined && this.demands.get(targetOf(record)) !== 'needs-no-id'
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
    const demand = this.demands.size === 0 ? undefined : this.demands.get(index as string)
    if (demand !== undefined && record.action === 'index') record.action = 'create'
    out.packed(this.opening(index as string, record.action, skipsPipeline(record)))
    if (demand === 'needs-no-id' && id === undefined) out.ascii('null')
    else writeId(out, record)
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

  private opening(index: string, action: BulkAction, noPipeline: boolean): Packed {
    const { last } = this
    if (index === last.index && action === last.action && noPipeline === last.noPipeline) return last.opening
    const pipeline = noPipeline && action !== 'delete' ? '"pipeline":"_none",' : ''
    const opening = this.packed(`{"${action}":{"_index":${JSON.stringify(index)},${pipeline}"_id":`)
    this.last = { index, action, noPipeline, opening }
    return opening
  }
}
