import { expect, it } from 'vitest'
import { parse } from '../../src/stages/parse.js'
import { ListSource, runTopology } from '../support/topology.js'

it.each(['windows-1252', 'latin1'])('reads the signs that %s has beyond ISO 8859-1', async (encoding) => {
  const source = new ListSource([Buffer.from([0x80, 0x93, 0xe9, 0x94]), Buffer.from([0x96])], { format: 'lines' })
  expect((await runTopology(source, [parse({ encoding })])).docs).toEqual([{ message: '€“é”' }, { message: '–' }])
})
