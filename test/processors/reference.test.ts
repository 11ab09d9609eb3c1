import { readFileSync } from 'node:fs'
import { expect, it } from 'vitest'
import { processorReference, REFERENCE_PATH } from '../../scripts/docs/processors.js'

it('has an up-to-date processor reference; `npx tsx scripts/docs/processors.ts` writes it', () => {
  expect(readFileSync(REFERENCE_PATH, 'utf8').replaceAll('\r\n', '\n')).toBe(processorReference())
})
