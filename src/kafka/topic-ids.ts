import type { Cluster } from './cluster.js'
import { type Encoder, encoder, kafkajs } from './kafkajs.js'

/** The first version of Metadata with topic ids, from Kafka 2.8. kafkajs stops at 6. */
const VERSION = 10
const ID_BYTES = 16
const NO_TAGS = 0

function encode(topics: readonly string[]): Encoder {
  const out = encoder()
    .writeUVarInt(NO_TAGS)
    .writeUVarInt(topics.length + 1)
  for (const topic of topics) out.writeBuffer(Buffer.alloc(ID_BYTES)).writeUVarIntString(topic).writeUVarInt(NO_TAGS)
  // Three flags, all off: to create topics, and to list the permissions on the cluster and on the topics.
  return out.writeBuffer(Buffer.alloc(3)).writeUVarInt(NO_TAGS)
}

function decode(response: Buffer): Map<string, string> {
  const input = new (kafkajs.Decoder())(response)
  const skip = (bytes: number): void => input.forward(bytes)
  const skipTags = (): void => {
    for (let left = input.readUVarInt(); left > 0; left--) {
      input.readUVarInt()
      skip(input.readUVarInt())
    }
  }
  const eachEntry = (read: () => void): void => {
    for (let left = input.readUVarInt() - 1; left > 0; left--) {
      read()
      skipTags()
    }
  }
  const ids = new Map<string, string>()
  skipTags()
  const _throttle = input.readInt32()
  eachEntry(() => {
    const _node = input.readInt32()
    const _host = input.readUVarIntString()
    const _port = input.readInt32()
    const _rack = input.readUVarIntString()
  })
  const _clusterId = input.readUVarIntString()
  const _controller = input.readInt32()
  eachEntry(() => {
    const errorCode = input.readInt16()
    const topic = input.readUVarIntString()
    const id = input.readBytes(ID_BYTES)!
    if (errorCode === 0 && id.some((byte) => byte !== 0)) ids.set(topic, id.toString('hex'))
    const _isInternal = input.readBytes(1)
    eachEntry(() => {
      // The error, partition, leader and epoch, and then three lists of brokers.
      skip(14)
      for (let list = 0; list < 3; list++) skip(4 * Math.max(0, input.readUVarInt() - 1))
    })
    const _permissions = input.readInt32()
  })
  return ids
}

/** An id tells a topic from an earlier one of the same name. Older brokers give none. */
export async function topicIds(cluster: Cluster, topics: readonly string[]): Promise<Map<string, string>> {
  const overrides = { version: VERSION, encode: async () => encode(topics), decode }
  return (await cluster.askAny<Map<string, string> | undefined>('Metadata', { topics }, overrides)) ?? new Map()
}
