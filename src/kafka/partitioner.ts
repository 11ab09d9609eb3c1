const SEED = 0x9747b28c
const MULTIPLIER = 0x5bd1e995

/**
 * The murmur2 placement of Kafka's Java producer, so that a key lands where other producers put it.
 * kafkajs's gives the same, but its `BigInt` never wraps, so its time grows with the square of the key's length.
 */
export function partitionOfKey(key: Buffer, partitions: number): number {
  const whole = key.length & ~3
  let hash = SEED ^ key.length
  for (let at = 0; at < whole; at += 4) {
    const word = Math.imul(key.readInt32LE(at), MULTIPLIER)
    hash = Math.imul(hash, MULTIPLIER) ^ Math.imul(word ^ (word >>> 24), MULTIPLIER)
  }
  if (whole < key.length) hash = Math.imul(hash ^ key.readUIntLE(whole, key.length - whole), MULTIPLIER)
  hash = Math.imul(hash ^ (hash >>> 13), MULTIPLIER)
  return ((hash ^ (hash >>> 15)) & 0x7fffffff) % partitions
}
