import fc from 'fast-check'
import { expect, test } from 'vitest'
import { FrameOrigin, START } from '../../src/sources/file/frame.js'
import { LineFramer } from '../../src/sources/file/lines.js'
import { MultilineFramer } from '../../src/sources/file/multiline.js'

function memorySpill(limit) {
  const open = () => {
    const parts = []
    return {
      write: async (bytes) => void parts.push(Buffer.from(bytes)),
      finish: async () => ({ sha256: '', bytes: Buffer.concat(parts) }),
    }
  }
  return { limit, open, persist: (write) => write() }
}

async function recordsOf(framer, input, sizes) {
  const frames = []
  for (let at = 0, i = 0; at < input.length; at += sizes[i++ % sizes.length])
    frames.push(...(await framer.push(input.subarray(at, at + sizes[i % sizes.length]))))
  frames.push(...(await framer.end()))
  expect(frames.at(-1)?.end.offset ?? 0).toBe(input.length)
  return frames.flatMap(({ buffer, base, starts, ends, lines, blob }) =>
    starts.map((start, slot) => ({
      offset: base + start,
      line: lines[slot],
      text: (blob?.bytes ?? buffer.subarray(start, ends[slot])).toString('latin1'),
    })),
  )
}

/** The same job on the whole input at once. */
function expectedRecords(text, startsRecord) {
  const records = []
  let offset = 0
  for (const [i, line] of text.split('\n').entries()) {
    const end = offset + line.replace(/\r$/, '').length
    if (/[^ \t\r]/.test(line)) {
      if (records.length === 0 || startsRecord(line)) records.push({ offset, line: i + 1 })
      records.at(-1).text = text.slice(records.at(-1).offset, end)
    }
    offset += line.length + 1
  }
  return records
}

const input = fc
  .array(fc.constantFrom('a', 'S', ' ', '\r', '\n', '\n', '\r\n', '\xc3\xa9', '\xff', '\0'), {
    maxLength: 60,
    size: 'max',
  })
  .map((parts) => parts.join(''))
  // With no newline at all, a carriage return ends a line, which has a test of its own.
  .filter((text) => text.includes('\n') || !text.includes('\r'))
const sizes = fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1 })

test('an oversized line has one id, whether or not it goes to a blob', async () => {
  const idOf = async (...chunks) => {
    const framer = new LineFramer(START, memorySpill(8))
    const frames = []
    for (const chunk of chunks) frames.push(...(await framer.push(Buffer.from(chunk))))
    const origin = new FrameOrigin(frames[0], { format: 'lines', max_record_size: 8 }, 'token', 'app.log')
    return [origin.blob() !== undefined, origin.derivedId(0)]
  }
  const [isBlob, id] = await idOf('far too long a line\n')
  expect([isBlob, await idOf('far too', ' long a line\n')]).toEqual([false, [true, id]])
})

test.each([
  ['lines', () => new LineFramer(START, memorySpill(1000)), () => true],
  ['lines past the size limit', () => new LineFramer(START, memorySpill(8)), () => true],
  [
    'multi-line records',
    () => new MultilineFramer(new LineFramer(START, memorySpill(1000)), { start: '^S' }, memorySpill(1000)),
    (line) => line.startsWith('S'),
  ],
])('%s do not depend on where chunks end', async (_, framer, startsRecord) => {
  const check = async (text, sizes) => {
    expect(await recordsOf(framer(), Buffer.from(text, 'latin1'), sizes)).toEqual(expectedRecords(text, startsRecord))
  }
  await fc.assert(fc.asyncProperty(input, sizes, check), { seed: 7, numRuns: 300 })
})
