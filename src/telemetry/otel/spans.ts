import {
  type Attributes,
  isSpanContextValid,
  type Link,
  type Span,
  SpanKind,
  SpanStatusCode,
  type Tracer,
} from '@opentelemetry/api'
import type { DeadLetter } from '../../record/dead-letter.js'
import type { Ledger } from '../../record/ledger.js'
import type { Origin } from '../../record/origin.js'
import { DELIVERED, DROPPED, QUARANTINED, type Receipt } from '../../record/receipt.js'

/** As many as an SDK keeps by default. */
const MAX_LINKS = 128
/** The SDK's parser is in `@opentelemetry/core`, and this file must work with an application's own SDK, or none. */
const TRACEPARENT = /^(?!ff)[\da-f]{2}-([\da-f]{32})-([\da-f]{16})-([\da-f]{2})(?:-|$)/

function linkTo(traceparent: string | undefined, attributes?: Attributes): Link | undefined {
  const [, traceId, spanId, flags] = TRACEPARENT.exec(traceparent ?? '') ?? []
  if (traceId === undefined) return undefined
  const context = { traceId, spanId: spanId!, traceFlags: Number.parseInt(flags!, 16), isRemote: true }
  return isSpanContextValid(context) ? { context, attributes } : undefined
}

function linksOf(origin: Origin): Link[] {
  if (origin.traceparent === undefined) return []
  const traceparents = new Set<string | undefined>()
  for (let slot = 0; slot < origin.size && traceparents.size < MAX_LINKS; slot++)
    traceparents.add(origin.traceparent(slot))
  return [...traceparents].flatMap((traceparent) => linkTo(traceparent) ?? [])
}

function begin(span: Span, { origin }: Receipt): void {
  const from = origin.coordinates(0)
  span.addLinks(linksOf(origin))
  span.setAttributes({ 'messaging.batch.message_count': origin.size, 'lazaret.source': from.type })
  if (from.type !== 'kafka') return
  span.setAttributes({
    'messaging.system': 'kafka',
    'messaging.destination.name': from.topic,
    'messaging.destination.partition.id': String(from.partition),
  })
}

function finish(span: Span, { outcomes, abandoned, ledger }: Receipt): void {
  const counts = new Uint32Array(QUARANTINED + 1)
  for (let slot = 0; slot < outcomes.length; slot++) if (outcomes[slot]! <= QUARANTINED) counts[outcomes[slot]!]!++
  span.setAttributes({
    'lazaret.delivered': counts[DELIVERED],
    'lazaret.dropped': counts[DROPPED],
    'lazaret.quarantined': counts[QUARANTINED],
    'lazaret.abandoned': abandoned,
    'lazaret.pipeline.version': ledger.pipeline?.version,
  })
  span.end()
}

/** A batch's links are capped, so the traces of bad records get spans of their own, which lead to the dead letters. */
function traceQuarantine(tracer: Tracer, letters: readonly DeadLetter[], attributes: Attributes): void {
  const traced = letters.filter(({ traceparent }) => traceparent !== undefined)
  for (let start = 0; start < traced.length; start += MAX_LINKS) {
    const span = tracer.startSpan('lazaret quarantine', { root: true, attributes })
    if (span.isRecording()) {
      for (const { traceparent, id, failureClass, code } of traced.slice(start, start + MAX_LINKS)) {
        const link = linkTo(traceparent, {
          'lazaret.dead_letter.id': id,
          'lazaret.class': failureClass,
          'error.type': code,
        })
        if (link !== undefined) span.addLink(link)
      }
    }
    span.setStatus({ code: SpanStatusCode.ERROR }).end()
  }
}

/** One span for each batch, from read to settled, linked to its records' traces. Returns a function that ends tracing. */
export function traceBatches(ledger: Ledger, tracer: Tracer, attributes: Attributes = {}): () => void {
  const spans = new Map<Receipt, Span>()
  const opened = (receipt: Receipt): void => {
    const span = tracer.startSpan('lazaret batch', { kind: SpanKind.CONSUMER, root: true, attributes })
    if (!span.isRecording()) return
    begin(span, receipt)
    spans.set(receipt, span)
  }
  const closed = (receipt: Receipt): void => {
    const span = spans.get(receipt)
    if (spans.delete(receipt)) finish(span!, receipt)
  }
  const quarantined = (letters: readonly DeadLetter[]): void => traceQuarantine(tracer, letters, attributes)
  ledger.on('opened', opened).on('closed', closed).on('quarantined', quarantined)
  return () => {
    ledger.off('opened', opened).off('closed', closed).off('quarantined', quarantined)
    for (const [receipt, span] of spans)
      finish(span.setStatus({ code: SpanStatusCode.ERROR, message: 'the batch did not settle' }), receipt)
    spans.clear()
  }
}
