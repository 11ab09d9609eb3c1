import { randomInt } from 'node:crypto'
import { createServer } from 'node:net'
import { LOOPBACK } from './server.js'

const handedOut = new Set<number>()

/** Picks below the ephemeral range, so that no outgoing connection takes the port while its server restarts. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(20_000, 32_000)
    if (handedOut.has(port)) continue
    handedOut.add(port)
    if (await canListen(port)) return port
  }
}

function canListen(port: number): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const server = createServer()
    server.once('error', (error: NodeJS.ErrnoException) =>
      error.code === 'EADDRINUSE' ? resolve(false) : reject(error),
    )
    server.listen(port, LOOPBACK, () => server.close(() => resolve(true)))
  })
}
