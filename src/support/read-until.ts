import type { Readable } from 'node:stream'

const MAX_CHUNKS_AT_ONCE = 500

/**
 * Yields what a stream has ready, as lists. After `signal` it yields what the stream had already taken in, and closes
 * it. With `quietMillis`, it yields an empty list each time that long passes with no data.
 */
export async function* readUntil<Chunk>(
  stream: Readable,
  signal: AbortSignal,
  quietMillis?: number,
): AsyncGenerator<Chunk[]> {
  let wake = (_isQuiet: boolean): void => {}
  const notify = (): void => wake(false)
  stream.on('readable', notify).on('end', notify).on('close', notify).on('error', notify)
  signal.addEventListener('abort', notify)
  try {
    for (;;) {
      const chunks: Chunk[] = []
      const most = signal.aborted ? stream.readableLength : MAX_CHUNKS_AT_ONCE
      while (chunks.length < most) {
        const chunk: Chunk | null = stream.read()
        if (chunk === null) break
        chunks.push(chunk)
      }
      const isLast = signal.aborted
      if (chunks.length > 0) yield chunks
      if (isLast) return
      if (chunks.length > 0) continue
      if (stream.errored) throw stream.errored
      if (stream.readableEnded || stream.destroyed) return
      const timer = quietMillis === undefined ? undefined : setTimeout(() => wake(true), quietMillis)
      const isQuiet = await new Promise<boolean>((resolve) => {
        wake = resolve
      })
      clearTimeout(timer)
      if (isQuiet) yield []
    }
  } finally {
    signal.removeEventListener('abort', notify)
    stream.destroy()
  }
}
