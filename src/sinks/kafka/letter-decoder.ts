import { unreadableLetter } from '../../dead-letters/codec.js'
import type { StoredLetter } from '../../governance/protection.js'
import { type Stretch, Undecodable } from '../../kafka/batch-reader.js'
import type { Cluster } from '../../kafka/cluster.js'
import { CODE, refusalCode } from '../../kafka/errors.js'
import { fetchFrom } from '../../kafka/fetch.js'
import type { Message } from '../../kafka/messages.js'
import type { TopicPartition } from '../../kafka/partitions.js'
import { joined, letterOfMessage, MAX_LETTER_HEADERS, type Parts, partsOf, sliceToken } from './letter-format.js'

/** Reads back from the first slice to the head, which is at `end`. */
async function reassemble(
  cluster: Cluster,
  place: TopicPartition,
  parts: Parts,
  end: number,
): Promise<Message | undefined> {
  const slices: Buffer[] = []
  for (let offset = parts.firstOffset; offset < end && slices.length < parts.count; ) {
    const reader = await fetchFrom(cluster, place, offset).catch((error) => {
      if (refusalCode(error) !== CODE.OFFSET_OUT_OF_RANGE) throw error
    })
    if (reader === undefined) return undefined
    if (reader.isDone) throw new Error('the slices of a dead letter cannot be read yet')
    while (!reader.isDone) {
      const { content } = reader.read(Number.POSITIVE_INFINITY)
      if (content instanceof Undecodable) continue
      for (let slot = 0; slot < content.size; slot++) {
        const message = content.message(slot)
        if (message.value !== null && sliceToken(message) === parts.token) slices.push(Buffer.from(message.value))
      }
    }
    offset = reader.end
  }
  return slices.length === parts.count ? joined(slices) : undefined
}

/** Whatever the topic holds becomes a letter. It throws only when the slices of one cannot be fetched. */
export async function lettersIn(
  cluster: Cluster,
  place: TopicPartition,
  content: Stretch['content'],
): Promise<StoredLetter[]> {
  const { topic, partition } = place
  const unreadable = ({ key, value, headers }: Message, offset: number, timestamp: number): StoredLetter =>
    unreadableLetter(
      { key, payload: value, headers },
      { type: 'kafka', topic, partition, offset: `${offset}`, timestamp },
    )
  if (content instanceof Undecodable)
    return [unreadable({ key: null, value: content.bytes, headers: [] }, content.offset, 0)]
  const letters: StoredLetter[] = []
  for (let slot = 0; slot < content.size; slot++) {
    const message = content.message(slot, MAX_LETTER_HEADERS)
    let letter = letterOfMessage(message)
    if (letter === undefined) {
      if (sliceToken(message) !== undefined) continue
      const parts = partsOf(message)
      const whole = parts && (await reassemble(cluster, place, parts, content.offset(slot)))
      letter =
        (whole && letterOfMessage(whole)) ?? unreadable(whole ?? message, content.offset(slot), content.timestamp(slot))
    }
    letters.push(letter)
  }
  return letters
}
