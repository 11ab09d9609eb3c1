/**
 * Chunks are batches whose records only a sink can settle. Any other reader would leave the source waiting for ever, so
 * it is refused as it is connected.
 */
import { Duplex, PassThrough, Transform, type Writable } from 'node:stream'
import { FatalError } from '../support/errors.js'

type Role = 'stage' | 'sink' | 'dead letters'

const roles = new WeakMap<object, Role>()
const destinations = new WeakMap<object, NodeJS.WritableStream>()
const refused = new WeakSet<object>()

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
function noteConnection(from: object, to: NodeJS.WritableStream): void {
  const forget = (unpiped: object): void => {
    if (unpiped !== from) return
    destinations.delete(from)
    to.off('unpipe', forget)
  }
  destinations.set(from, to)
  to.on('unpipe', forget)
}

function refuse(from: object, objection: string): never {
  refused.add(from)
  throw new FatalError(objection)
}

/** Call it before a source or stage is piped. It throws where the two do not fit. */
export function connect(from: object, to: NodeJS.WritableStream): void {
  const objection = objectionTo(from, to)
  if (objection !== undefined) refuse(from, objection)
  noteConnection(from, to)
}

/** Call it once a side output has been piped. A record would settle as soon as either of two sinks had its letter. */
export function connectDeadLetters(sideOutput: object, to: Writable): void {
  if (!destinations.has(sideOutput)) noteConnection(sideOutput, to)
  else to.destroy(new FatalError('the side output cannot go two ways; write to both places in one customDeadLetters'))
}

export function refuseIteration(from: object): never {
  refuse(from, `for await and generators cannot settle records; ${USE_A_SINK}, and ${USE_A_STAGE}`)
}

/** Whether the pipes from `stream` end where a reader was refused. Its caller has had the error already. */
export function endsInRefusal(stream: object): boolean {
  const next = destinations.get(stream)
  return next === undefined ? refused.has(stream) : endsInRefusal(next)
}

/** Whether the pipes that are known lead from `stream` to an open stream with that role. */
export function leadsTo(stream: object, role: Role): boolean {
  const next = destinations.get(stream)
  return next?.writable === true && (roles.get(next) === role || leadsTo(next, role))
}
