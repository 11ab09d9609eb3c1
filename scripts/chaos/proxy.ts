import { once } from 'node:events'
import { type AddressInfo, connect, createServer, type Socket } from 'node:net'
import { LOOPBACK } from '../services/server.js'

/**
 * - `cut`: every connection is reset, and so is each new one.
 * - `hang`: nothing passes either way, and nothing is closed.
 * - `mute`: the server gets requests and acts on them, and its answers are lost.
 */
export type Trouble = 'cut' | 'hang' | 'mute'

interface Link {
  readonly client: Socket
  /** A connection that has lost bytes stays silent for good, as it would behind a firewall that has forgotten it. */
  hasLostBytes: boolean
}

/** How a Kafka broker's answers spell its address. */
function advertised(port: number): Buffer {
  return Buffer.from([...Buffer.from(LOOPBACK), 0, 0, port >> 8, port & 0xff])
}

/** Stands in front of a real server on loopback. */
export class FaultProxy {
  private readonly server = createServer({ noDelay: true }, (client) => this.accept(client))
  private readonly links = new Set<Link>()
  private readonly watchers = new Set<(chunk: Buffer) => void>()
  private trouble: Trouble | undefined

  private constructor(
    private readonly serverPort: number,
    private readonly isKafka: boolean,
  ) {}

  static async start(serverPort: number, { isKafka = false } = {}): Promise<FaultProxy> {
    const proxy = new FaultProxy(serverPort, isKafka)
    await once(proxy.server.listen(0, LOOPBACK), 'listening')
    return proxy
  }

  get address(): string {
    return `${LOOPBACK}:${this.port}`
  }

  /** Resolves when a client next sends `text`. */
  sees(text: string): Promise<void> {
    return new Promise((resolve) => {
      const watcher = (chunk: Buffer): void => {
        if (chunk.includes(text) && this.watchers.delete(watcher)) resolve()
      }
      this.watchers.add(watcher)
    })
  }

  inflict(trouble: Trouble): void {
    this.trouble = trouble
    if (trouble === 'cut') this.reset()
  }

  mend(): void {
    this.trouble = undefined
  }

  reset(): void {
    for (const { client } of this.links) client.resetAndDestroy()
  }

  close(): void {
    this.server.close()
    this.reset()
  }

  private get port(): number {
    return (this.server.address() as AddressInfo).port
  }

  private accept(client: Socket): void {
    client.on('error', () => {})
    if (this.trouble === 'cut') return void client.resetAndDestroy()
    const link: Link = { client, hasLostBytes: false }
    const upstream = connect({ port: this.serverPort, host: LOOPBACK, noDelay: true }).on('error', () => {})
    this.links.add(link)
    client.on('close', () => {
      this.links.delete(link)
      upstream.destroy()
    })
    upstream.on('close', () => {
      if (!link.hasLostBytes) client.destroySoon()
    })
    client.on('data', (chunk: Buffer) => {
      for (const watcher of this.watchers) watcher(chunk)
      link.hasLostBytes ||= this.trouble === 'hang'
      if (!link.hasLostBytes) upstream.write(chunk)
    })
    upstream.on('data', (chunk: Buffer) => {
      link.hasLostBytes ||= this.trouble !== undefined
      if (link.hasLostBytes) return
      const at = this.isKafka ? chunk.indexOf(advertised(this.serverPort)) : -1
      if (at >= 0) advertised(this.port).copy(chunk, at)
      client.write(chunk)
    })
  }
}
