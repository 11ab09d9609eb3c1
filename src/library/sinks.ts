import type { Writable } from 'node:stream'
import * as letterFiles from '../dead-letters/file-sink.js'
import { governanceSection } from '../governance/options.js'
import * as governance from '../governance/protection.js'
import * as bulk from '../sinks/bulk/sink.js'
import * as files from '../sinks/file.js'
import * as letterTopics from '../sinks/kafka/dead-letters.js'
import * as kafka from '../sinks/kafka/sink.js'
import { parseOptions } from '../support/parse-options.js'
import { naming } from './naming.js'
import type { Options } from './options.js'

/** Indexes records in Elasticsearch or OpenSearch. A record is delivered once the cluster has accepted it. */
export function bulkSink(options: Options['bulkSink']): Writable {
  return naming('bulkSink', () => bulk.bulkSink(options))
}

/** Writes records to a topic with their keys and headers, in order for each key. */
export function kafkaSink(options: Options['kafkaSink']): Writable {
  return naming('kafkaSink', () => kafka.kafkaSink(options))
}

/** Appends documents to a file as JSON lines. They are delivered once it has been fsynced. */
export function fileSink(options: Options['fileSink']): Writable {
  return naming('fileSink', () => files.fileSink(options))
}

/** Prints documents as JSON lines. */
export function stdoutSink(options?: Options['stdoutSink']): Writable {
  return naming('stdoutSink', () => files.stdoutSink(options))
}

/** For a source's `sideOutput`. Keeps dead letters in `data_dir`, where `lazaret dlq` finds them. */
export function fileDeadLetters(options?: Options['fileDeadLetters']): Writable {
  return naming('fileDeadLetters', () => letterFiles.fileDeadLetters(options))
}

/** For a source's `sideOutput`. Keeps dead letters in topics, which it creates or checks as soon as it is piped to. */
export function kafkaDeadLetters(options: Options['kafkaDeadLetters']): Writable {
  return naming('kafkaDeadLetters', () => letterTopics.kafkaDeadLetters(options))
}

/** Redaction and encryption, for the `protection` option. By default it redacts the built-in kinds of secret. */
export function protectionOf(options: Options['protectionOf'] = {}): governance.Protection {
  return naming('protectionOf', () => {
    // The inner function takes a whole config, so it would pass over a misspelt `encryption`.
    parseOptions(governanceSection.strict(), options)
    return governance.protectionOf(options)
  })
}
