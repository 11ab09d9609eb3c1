import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { onTestFinished } from 'vitest'

export const PRODUCE = 0
export const FETCH = 1
export const METADATA = 3

function onFrames(socket, handle) {
  let held = Buffer.alloc(0)
  socket.on('data', (chunk) => {
    held = Buffer.concat([held, chunk])
    while (held.length >= 4 && held.length >= 4 + held.readInt32BE(0)) {
      const frame = held.subarray(0, 4 + held.readInt32BE(0))
      held = held.subarray(frame.length)
      handle(frame)
    }
  })
}

/**
 * Stands in front of one real broker, and advertises itself in its place. `answer(apiKey, frame)` may change a
 * response, or return `false` to hang up after the broker has acted. `cut` refuses all traffic until `mend`.
 */
export async function kafkaProxy(broker, answer = (_apiKey, _frame) => true) {
  const [host, port] = broker.split(':')
  const advertised = (number) => Buffer.concat([Buffer.from(host), Buffer.from([0, 0, number >> 8, number & 0xff])])
  const sockets = new Set()
  let isCut = false
  const server = createServer((client) => {
    if (isCut) return client.destroy()
    const upstream = connect(Number(port), host)
    const asked = []
    for (const [socket, other] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(socket.on('error', () => {}).on('close', () => other.destroy()))
    }
    onFrames(client, (frame) => {
      asked.push(frame.readInt16BE(4))
      upstream.write(frame)
    })
    onFrames(upstream, (frame) => {
      const at = frame.indexOf(advertised(Number(port)))
      if (at >= 0) advertised(server.address().port).copy(frame, at)
      if (answer(asked.shift(), frame) === false) client.destroy()
      else client.write(frame)
    })
  })
  await once(server.listen(0, host), 'listening')
  const cut = () => {
    isCut = true
    for (const socket of sockets) socket.destroy()
  }
  onTestFinished(() => {
    cut()
    server.close()
  })
  const mend = () => {
    isCut = false
  }
  return { address: `${host}:${server.address().port}`, cut, mend }
}
