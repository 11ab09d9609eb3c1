import { encodeMetadata, requestedOf } from '../../dead-letters/codec.js'
import { headersJson, headersOf } from '../../dead-letters/entry.js'
import type { StoredLetter } from '../../governance/protection.js'
import type { Column } from './engine.js'
import { bufferOf, type Tables } from './tables.js'

function envelopeOf({ key, headers }: StoredLetter): string | null {
  if (key === undefined && headers === undefined) return null
  return JSON.stringify({ key: key ? key.toString('base64') : key, headers: headers && headersJson(headers) })
}

export function evidenceColumns(seqs: readonly number[], letters: readonly StoredLetter[]): Record<string, Column> {
  return {
    seq: ['bigint', seqs],
    metadata: ['text', letters.map(encodeMetadata)],
    envelope: ['text', letters.map(envelopeOf)],
    payload: ['bytea', letters.map(({ payload }) => payload)],
  }
}

/** The letter was checked when it was imported, so it is not checked again. */
export function letterIn({ metadata, envelope, payload }: Tables['lazaret_evidence']): StoredLetter {
  const letter = JSON.parse(metadata)
  letter.payload = payload && bufferOf(payload)
  letter.requested &&= requestedOf(letter.requested)
  if (envelope !== null) {
    const { key, headers } = JSON.parse(envelope)
    letter.key = typeof key === 'string' ? Buffer.from(key, 'base64') : key
    letter.headers = headers && headersOf(headers)
  }
  return letter
}
