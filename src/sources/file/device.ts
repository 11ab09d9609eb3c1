import { constants, createReadStream, openSync, statSync } from 'node:fs'
import { Socket } from 'node:net'
import type { Readable } from 'node:stream'
import { codeOf, FatalError } from '../../support/errors.js'

/** Opens a named pipe or a device. */
export function openDevice(path: string, follow: boolean): Readable {
  if (path === '/dev/stdin') return process.stdin
  try {
    if (!statSync(path).isFIFO()) return createReadStream(path, { fd: openSync(path, 'r') })
    // A blocking read could not be stopped. Holding the writing end too keeps the pipe open from one writer to the next.
    const fd = openSync(path, (follow ? constants.O_RDWR : constants.O_RDONLY) | constants.O_NONBLOCK)
    return new Socket({ fd, writable: false })
  } catch (error) {
    throw new FatalError(`cannot read ${path} (${codeOf(error)}); check the path and its permissions`)
  }
}
