import { pipeline } from 'node:stream/promises'
import { convert, customStage, date, dissect, documentSink, fileDeadLetters, fileSource, parse } from 'lazaret'

const source = fileSource({ path: process.argv[2] ?? 'orders.log', id_field: 'event_id' })
source.sideOutput.pipe(fileDeadLetters())

await pipeline(
  source,
  parse(),
  dissect({ field: 'message', pattern: '%{time}|%{event_id}|%{service}|%{tenant}|%{status}|%{ms}' }),
  date({ field: 'time', formats: ['ISO8601'] }),
  convert({ field: 'ms', type: 'double' }),
  customStage<{ ms: number; slow?: boolean }>({
    name: 'mark-slow',
    run: (doc) => {
      doc.slow = doc.ms > 200
    },
  }),
  documentSink({ name: 'console', write: async (docs) => console.log(docs.map(({ json }) => json).join('\n')) }),
)
console.error(source.totals)
