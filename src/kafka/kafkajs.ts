/**
 * The parts of kafkajs that are used: its connection, with SASL and throttling, and its protocol definitions. Its
 * consumer and producer are not, because they can lose, leak and stall on records. These modules are not its public
 * interface, so package.json pins its exact version.
 */
import type { Socket } from 'node:net'
import { lazyPackage } from '../support/lazy.js'

export interface Encoder {
  readonly buffer: Buffer
  writeInt8(value: number): Encoder
  writeInt16(value: number): Encoder
  writeInt32(value: number): Encoder
  writeString(value: string | null): Encoder
  writeBytes(value: Buffer): Encoder
  writeUVarInt(value: number): Encoder
  writeUVarIntString(value: string): Encoder
  writeBuffer(value: Buffer): Encoder
  writeArray(items: Encoder[]): Encoder
}

interface Decoder {
  readInt16(): number
  readInt32(): number
  readInt64(): bigint
  readString(): string
  readBytes(length?: number): Buffer | null
  readUVarInt(): number
  readUVarIntString(): string
  forward(length: number): void
  readArray<Item>(read: () => Item): Item[]
}

/** One version of one request, with the reader of its response. */
export interface Exchange {
  request: { apiKey: number; apiVersion: number; encode(): Promise<Encoder> }
  response: { decode(bytes: Buffer): Promise<unknown>; parse(decoded: unknown): Promise<unknown> }
  requestTimeout?: number
}

export type Versions = Record<number, { minVersion: number; maxVersion: number }>

export interface RawConnection {
  readonly requestQueue: { pending: unknown[]; scheduleCheckPendingRequests(): void }
  /** How long the broker honours a login, or 0 for ever, and how long before its end kafkajs logs in again. */
  readonly sessionLifetime: { toNumber(): number }
  reauthenticationThreshold: number
  connect(): Promise<unknown>
  setVersions(versions: Versions): void
  setSupportAuthenticationProtocol(isSupported: boolean): void
  authenticate(): Promise<void>
  send(exchange: Exchange): Promise<unknown>
}

/** One round of a login. The bytes each way start with their length. */
export type SaslExchange = <Result>(round: {
  request: { encode(): Promise<Buffer> }
  response: { decode(bytes: Buffer): Promise<Result>; parse(decoded: Result): Promise<Result> }
}) => Promise<Result>

export type Authenticator = (connection: { saslAuthenticate: SaslExchange }) => { authenticate(): Promise<void> }

interface RawConnectionOptions {
  host: string
  port: number
  clientId: string
  sasl: { mechanism: string; authenticationProvider: Authenticator | undefined } | undefined
  logger: object
  requestTimeout: number
  connectionTimeout: number
  socketFactory(options: { onConnect(): void }): Socket
}

export type Api =
  | 'AlterConfigs'
  | 'ApiVersions'
  | 'CreateTopics'
  | 'DescribeConfigs'
  | 'Fetch'
  | 'GroupCoordinator'
  | 'Heartbeat'
  | 'InitProducerId'
  | 'JoinGroup'
  | 'LeaveGroup'
  | 'ListOffsets'
  | 'Metadata'
  | 'OffsetCommit'
  | 'OffsetFetch'
  | 'Produce'
  | 'SyncGroup'

type Builder = (fields: object) => Exchange

interface Definition {
  protocol(options: { version: number }): Builder
}

const part = <Module>(path: string): (() => Module) => lazyPackage<Module>(`kafkajs/src/${path}`)

const encoderClass = part<new () => Encoder>('protocol/encoder')

export function encoder(): Encoder {
  return new (encoderClass())()
}

export const kafkajs = {
  Connection: part<new (options: RawConnectionOptions) => RawConnection>('network/connection'),
  Decoder: part<new (bytes: Buffer) => Decoder>('protocol/decoder'),
  apiKeys: part<Record<Api, number>>('protocol/requests/apiKeys'),
  protocol: part<{
    requests: Record<Api, Definition>
    lookup(versions: Versions): (apiKey: number, definition: Definition) => Builder
  }>('protocol/requests'),
  errors: part<{ errorCodes: { code: number; type: string }[] }>('protocol/error'),
  assignerProtocol: part<typeof import('kafkajs').AssignerProtocol>('consumer/assignerProtocol'),
}
