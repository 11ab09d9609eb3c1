import type { Failure } from './failure.js'
import type { BulkAction } from './origin.js'
import type { Receipt } from './receipt.js'
import type { Fields, Value } from './value.js'

export interface PipelineLabel {
  readonly name: string
  readonly version: string
}

/** The document of a record that has not been parsed, or that a sink has encoded and let go. */
export const NO_DOCUMENT: Fields = Object.freeze({})

let lastMillis = Number.NaN
let lastText = ''

/** Records arrive in batches with one receipt time, so remembering the last answer is enough. */
function isoText(millis: number): string {
  if (millis !== lastMillis) {
    lastText = new Date(millis).toISOString()
    lastMillis = millis
  }
  return lastText
}

/** One record on its way through a topology. Its original bytes stay with the receipt. */
export class IngestRecord {
  doc: Fields = NO_DOCUMENT
  index: Value | undefined = undefined
  id: Value | undefined = undefined
  routing: Value | undefined = undefined
  /** Set where the source asks for an action. Otherwise the sink chooses. */
  action: BulkAction | undefined = undefined
  /** The rarer metadata fields, under their own names: `_version`, `_version_type` and so on. @internal */
  metadata: Fields | undefined = undefined
  /** `_ingest`, made on first use. @internal */
  ingest: Fields | undefined = undefined
  /** The failure from which a pipeline-level `on_failure` rescued this record. It still ends in quarantine. @internal */
  rescued: Failure | undefined = undefined
  /** The pipeline that has run on it. @internal */
  pipeline: PipelineLabel | undefined = undefined
  /** Read from `tenant_field` once the pipeline is done with the record. @internal */
  tenant: string | undefined = undefined

  /** @internal */
  constructor(
    /** @internal */
    readonly receipt: Receipt,
    /** This record's place in its receipt. @internal */
    readonly slot: number,
  ) {}

  /** When the record was first read, in epoch milliseconds. A replay keeps the original time. */
  get receivedAt(): number {
    return this.receipt.origin.receivedAt(this.slot)
  }

  /** `_ingest.timestamp`. */
  get timestamp(): string {
    return isoText(this.receivedAt)
  }

  /** Notes the first failure that a pipeline-level handler takes, before the handler can change the target. @internal */
  rescue(failure: Failure): void {
    if (this.rescued !== undefined) return
    failure.index = typeof this.index === 'string' ? this.index : undefined
    this.rescued = failure
  }

  /** @internal */
  ingestFields(): Fields {
    this.ingest ??= { timestamp: this.timestamp }
    return this.ingest
  }

  /** @internal */
  metadataFields(): Fields {
    this.metadata ??= {}
    return this.metadata
  }
}
