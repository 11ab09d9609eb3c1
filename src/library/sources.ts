import type { Readable } from 'node:stream'
import type { Totals } from '../record/ledger.js'
import * as files from '../sources/file/file-source.js'
import * as streams from '../sources/file/stream-source.js'
import * as http from '../sources/http/source.js'
import * as kafka from '../sources/kafka/source.js'
import * as objects from '../sources/objects.js'
import { naming } from './naming.js'
import type { Options } from './options.js'

/** The start of a topology. It ends only once each record has settled and its position is saved. */
export interface Source extends Readable {
  /** The dead letters. Pipe it to a dead-letter sink before the topology starts. */
  readonly sideOutput: Readable
  /** The counts so far. */
  readonly totals: Totals
  /** Stops reading. The topology ends once what was read has settled. */
  stop(): void
}

/** Reads files, and keeps a checkpoint for each in `data_dir`. */
export function fileSource(options: Options['fileSource']): Source {
  return naming('fileSource', () => files.fileSource(options))
}

/** Reads standard input, which has no position to resume from. */
export function stdinSource(options?: Options['stdinSource']): Source {
  return naming('stdinSource', () => streams.stdinSource(options))
}

/** Reads topics as a member of a consumer group, and commits what has settled. */
export function kafkaSource(options: Options['kafkaSource']): Source {
  return naming('kafkaSource', () => kafka.kafkaSource(options))
}

/** Takes `_bulk` requests as a cluster would. Once the topology starts, it emits `listening` with its URL. */
export function httpSource(options?: Options['httpSource']): Source {
  return naming('httpSource', () => http.httpSource(options))
}

/** Reads a `Readable` of objects, or any iterable. Its records need no `parse()`, and the objects are not changed. */
export function objectSource(
  input: Iterable<unknown> | AsyncIterable<unknown>,
  options?: Options['objectSource'],
): Source {
  return naming('objectSource', () => objects.objectSource(input, options))
}
