import { encodeMetadata, requestedOf } from '../../dead-letters/codec.js'
import { headersJson, headersOf } from '../../dead-letters/entry.js'
import type { StoredLetter } from '../../governance/protection.js'
import type { Column } from './engine.js'
import { bufferOf, type Tables } from './tables.js'

function envelopeOf({ key, headers }: StoredLetter): string | null {
  if (key === undefined && headers === undefined) return null
  return JSON.stringify({ key: key ? key.toString('base64') : key, headers: headers && headersJson(headers) })
}

export interface EvidenceRow {
  metadata: string
  envelope: string | null
  payload: Buffer | null
}

export function evidenceRow(letter: StoredLetter): EvidenceRow {
  return { metadata: encodeMetadata(letter), envelope: envelopeOf(letter), payload: letter.payload }
}

export function evidenceColumns(seqs: readonly number[], rows: readonly EvidenceRow[]): Record<string, Column> {
  return {
    seq: ['bigint', seqs],
    metadata: ['text', rows.map(({ metadata }) => metadata)],
    envelope: ['text', rows.map(({ envelope }) => envelope)],
    payload: ['bytea', rows.map(({ payload }) => payload)],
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
