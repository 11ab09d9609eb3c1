import { isRecoverable } from '../pipeline/handlers.js'
import { type Observer, type ProcessorNode, thrownFailure } from '../pipeline/node.js'
import { DROP, type Signal } from '../pipeline/processor.js'
import { Failure } from '../record/failure.js'
import type { IngestRecord } from '../record/record.js'
import type { Fields } from '../record/value.js'
import { failureError } from './errors.js'
import { documentOf } from './request.js'

function resultOf(node: ProcessorNode, status: string, conditionHeld = true): Fields {
  const { type, description, tag, conditionSource } = node
  const condition = conditionSource === undefined ? undefined : { condition: conditionSource, result: conditionHeld }
  return { processor_type: type, status, description, tag, if: condition }
}

function documentAt(node: ProcessorNode, record: IngestRecord): Fields {
  const document = documentOf(record)
  return { ...document, _ingest: { ...(document._ingest as Fields), pipeline: node.pipeline } }
}

function runCatching(node: ProcessorNode, record: IngestRecord): Signal | undefined {
  try {
    return node.run(record)
  } catch (thrown) {
    return thrownFailure(thrown)
  }
}

/** Collects one record's `processor_results` while the real pipeline runs it. */
export class Trace implements Observer {
  private readonly results: Fields[] = []
  private lastReported: Failure | undefined
  /** As in the engines, a `foreach` is one result, whatever runs inside it. */
  private isInsideProcessor = false

  run(node: ProcessorNode, record: IngestRecord): Signal | undefined {
    if (this.isInsideProcessor) return node.run(record)
    if (node.type === 'pipeline') return this.call(node, record)
    this.isInsideProcessor = true
    const signal = runCatching(node, record)
    this.isInsideProcessor = false
    if (signal instanceof Failure) this.results.push(this.failed(node, record, signal))
    else if (signal === DROP) this.results.push(resultOf(node, 'dropped'))
    else this.results.push({ ...resultOf(node, 'success'), doc: documentAt(node, record) })
    return signal
  }

  skipped(node: ProcessorNode, _record: IngestRecord, result: false | Failure): void {
    if (this.isInsideProcessor) return
    if (result === false) this.results.push(resultOf(node, 'skipped', false))
    else this.results.push({ ...resultOf(node, 'error', false), error: this.report(result) })
  }

  /** The results, ending with any failure that no processor returned, as when the record was interrupted. */
  finish(signal: Signal | undefined): Fields[] {
    if (!(signal instanceof Failure) || signal === this.lastReported) return this.results
    const error = failureError(signal)
    return [...this.results, { processor_type: signal.stage, status: 'error', tag: signal.tag, error }]
  }

  /** The called pipeline's own results follow this one. */
  private call(node: ProcessorNode, record: IngestRecord): Signal | undefined {
    const place = this.results.push(resultOf(node, 'success')) - 1
    const signal = runCatching(node, record)
    if (signal instanceof Failure && signal !== this.lastReported)
      this.results[place] = this.failed(node, record, signal)
    return signal
  }

  private failed(node: ProcessorNode, record: IngestRecord, failure: Failure): Fields {
    const error = this.report(failure)
    if (!node.ignoreFailure || !isRecoverable(failure)) return { ...resultOf(node, 'error'), error }
    return { ...resultOf(node, 'error_ignored'), ignored_error: { error }, doc: documentAt(node, record) }
  }

  private report(failure: Failure): Fields {
    this.lastReported = failure
    return failureError(failure)
  }
}
