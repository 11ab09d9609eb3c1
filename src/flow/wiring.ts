/**
 * Chunks are batches whose records only a sink can settle. Any other reader would leave the source waiting for ever, so
 * it is refused as it is connected.
 */
import { Duplex, PassThrough, Transform } from 'node:stream'
import { FatalError } from '../support/errors.js'

type Role = 'stage' | 'sink' | 'dead letters'

const roles = new WeakMap<object, Role>()
const destinations = new WeakMap<object, NodeJS.WritableStream>()

export const USE_A_SINK =
  'end the topology with a lazaret sink, such as documentSink({ name, write }) for your own code'
const USE_A_STAGE = 'for a step of your own, use customStage({ name, run })'

export function enrol(stream: NodeJS.WritableStream, role: Role): void {
  roles.set(stream, role)
}

/** `stream.compose` gives a bare `Duplex`. What is inside it, or behind it, shows only when a batch is sent through. */
function mayPassBatchesOn(stream: NodeJS.WritableStream): boolean {
  const isConduit = stream instanceof Transform ? stream instanceof PassThrough : stream instanceof Duplex
  return isConduit && (stream as Duplex).writableObjectMode
}

function objectionTo(from: object, to: NodeJS.WritableStream): string | undefined {
  if (destinations.has(from))
    return 'a record settles once, so it cannot go two ways; write to both places in one documentSink'
  const role = roles.get(to)
  if (role === 'dead letters') return `a dead-letter sink takes source.sideOutput, not records; ${USE_A_SINK}`
  if (role !== undefined) return to.writable ? undefined : `this ${role} has ended; make a new one for each topology`
  if (mayPassBatchesOn(to)) return undefined
  return to instanceof Transform
    ? `a plain Transform cannot take lazaret's batches; ${USE_A_STAGE}`
    : `a plain Writable cannot settle records; ${USE_A_SINK}`
}

/** Notes a pipe for as long as it lasts. */
export function noteConnection(from: object, to: NodeJS.WritableStream): void {
  const forget = (unpiped: object): void => {
    if (unpiped !== from) return
    destinations.delete(from)
    to.off('unpipe', forget)
  }
  destinations.set(from, to)
  to.on('unpipe', forget)
}

/** Call it before a source or stage is piped. It throws where the two do not fit. */
export function connect(from: object, to: NodeJS.WritableStream): void {
  const objection = objectionTo(from, to)
  if (objection !== undefined) throw new FatalError(objection)
  noteConnection(from, to)
}

export function refuseIteration(): never {
  throw new FatalError(`for await and generators cannot settle records; ${USE_A_SINK}, and ${USE_A_STAGE}`)
}

/** Whether the pipes that are known lead from `stream` to an open stream with that role. */
export function leadsTo(stream: object, role: Role): boolean {
  const next = destinations.get(stream)
  return next?.writable === true && (roles.get(next) === role || leadsTo(next, role))
}
