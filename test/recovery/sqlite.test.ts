import { sql } from 'kysely'
import { expect, test } from 'vitest'
import { statsOf } from '../../src/recovery/review.js'
import { importLetters } from '../../src/recovery/store/import.js'
import { letters, testRecovery } from '../support/recovery.js'
import { storeSuite } from '../support/store-suite.js'

storeSuite(async () => ({}))

test('a full disk is named as the cause, and the import goes through once there is room', async () => {
  const recovery = await testRecovery()
  const { store } = recovery
  const limitTo = (pages) => store.read((db) => sql.raw(`pragma max_page_count = ${pages}`).execute(db))
  await limitTo(60)
  await expect(importLetters(store, letters(2000))).rejects.toThrow(/disk is full/)
  await limitTo(1e6)
  await importLetters(store, letters(2000))
  expect(await statsOf(recovery)).toMatchObject({ total: 2000 })
})
