export type Settings = Readonly<Record<string, string | number | boolean>>

/** Where one instance of a server keeps its files, and the loopback ports that it listens on. */
export interface Site<Port extends string = string> {
  readonly dir: string
  readonly ports: Readonly<Record<Port, number>>
}

export interface Command {
  readonly file: string
  /** One of these must name the site's folder: that is how the process is told from a stranger with a reused pid. */
  readonly args: readonly string[]
  readonly env?: Readonly<Record<string, string>>
}

/** How to install, configure and run one kind of server. */
export interface Server<Port extends string = string> {
  readonly name: string
  /** The environment variable through which tests find it. */
  readonly variable: string
  readonly ports: readonly Port[]
  /** Set for a server that will not run as root. */
  readonly refusesRoot: boolean
  /** Signals for an orderly stop and for a crash, where they are not SIGTERM and SIGKILL. */
  readonly signals?: { readonly stop: NodeJS.Signals; readonly kill: NodeJS.Signals }
  /** Installs the server if need be, fills the site's empty folder and returns the command that runs it. */
  prepare(site: Site<Port>, settings: Settings): Promise<Command>
  /** Resolves if the server is taking requests, and rejects if not. */
  probe(site: Site<Port>): Promise<void>
  /** The value of `variable`. */
  address(site: Site<Port>): string
}

export const LOOPBACK = '127.0.0.1'

export function settingLines(settings: Settings, separator: string): string {
  return Object.entries(settings)
    .map(([key, value]) => `${key}${separator}${value}\n`)
    .join('')
}
