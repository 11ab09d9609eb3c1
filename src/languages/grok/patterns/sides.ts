import { optional, raw } from './family.js'

/** The captures for one end of a connection, as firewalls log it. */
export interface Side {
  readonly ip: string
  readonly port: string
  /** `address/port`. */
  readonly socket: string
  /** A name in brackets, where there is one. */
  readonly user: string
  /** The field names of its interface. */
  readonly interface: string
}

export function side(legacy: string, ecs: string, direction = ''): Side {
  const ip = `%{IP:${legacy}_ip|${ecs}.ip}`
  const port = `%{INT:${legacy}_port|${ecs}.port:int}`
  return {
    ip,
    port,
    socket: `${ip}/${port}`,
    user: optional(raw`\(%{DATA:${legacy}_fwuser|${ecs}.user.name}\)`),
    interface: `${legacy}_interface|observer.${direction}.interface.name`,
  }
}

export const source = side('src', 'source', 'ingress')
export const destination = side('dst', 'destination', 'egress')
