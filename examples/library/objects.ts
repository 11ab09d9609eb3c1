import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { defineProcessor, documentSink, failed, field, fileDeadLetters, objectSource, processorStage } from 'lazaret'
import { z } from 'zod'

const initials = processorStage(
  defineProcessor({
    name: 'initials',
    summary: 'Shortens a name to its first letters.',
    options: z.object({ field: z.string() }),
    create(options) {
      const name = field(options.field)
      return (record) => {
        const value = name.get(record)
        if (typeof value !== 'string') return failed('WrongType', `${options.field} is not text`)
        return name.set(record, value.replace(/(\S)\S*\s*/gu, '$1'))
      }
    },
  }),
)
const print = documentSink({ name: 'print', write: (docs) => console.log(docs.map(({ json }) => json).join('\n')) })

const source = objectSource(Readable.from([{ service: 'checkout api' }, { service: 42 }]))
source.sideOutput.pipe(fileDeadLetters())
await pipeline(source, initials({ field: 'service' }), print)
console.error(source.totals)
