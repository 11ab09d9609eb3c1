import type { StoredLetter } from '../governance/protection.js'

/** Makes a batch durable. The reader saves its position only after this resolves. */
export type LetterHandler = (letters: StoredLetter[]) => Promise<void>

export interface ReadOptions {
  /** Keep waiting for more. Otherwise stop at what had been written when reading began. */
  follow: boolean
  /** Ends the read after the batch in hand. The read then resolves. */
  signal?: AbortSignal
}

/** Reads dead letters back from files or from a topic, at least once each. They stay as stored: encrypted, if they were. */
export interface DeadLetterReader {
  /**
   * Hands over batches of a few thousand letters or a few megabytes, in order, two at most at a time. What is not a
   * dead letter becomes an `unreadableLetter`. If `handle` rejects, so does the read, and the next read starts with that
   * batch. A catch-up that cannot get at some letters, because another reader holds them, resolves without them.
   */
  read(handle: LetterHandler, options: ReadOptions): Promise<void>
  /** How many dead letters lie past the saved position. */
  unread(): Promise<number>
  close(): Promise<void>
}
