/** Reads the servers directly, never through lazaret or a proxy. */
import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import pg from 'pg'
import type { Findings, FoundDocument, FoundLetter } from './checker.js'

export interface Places {
  readonly searchUrl: string
  readonly index: string
  readonly sideIndex: string
  readonly databaseUrl: string
  readonly dataDir: string
}

interface Page {
  _scroll_id: string
  _shards: { failed: number }
  hits: { hits: { _index: string; _id: string; _version: number; _source: FoundDocument['source'] }[] }
}

export async function request<Answer>(method: string, url: string, body?: object): Promise<Answer> {
  const headers = { 'content-type': 'application/json', 'accept-encoding': 'identity' }
  const response = await fetch(url, { method, headers, body: body && JSON.stringify(body) })
  if (!response.ok) throw new Error(`${method} ${url} answered ${response.status}: ${await response.text()}`)
  return (await response.json()) as Answer
}

export async function query<Row extends object>(connectionString: string, sql: string): Promise<Row[]> {
  const client = new pg.Client({ connectionString })
  await client.connect()
  try {
    return (await client.query<Row>(sql)).rows
  } finally {
    await client.end()
  }
}

async function readDocuments({ searchUrl, index, sideIndex }: Places): Promise<FoundDocument[]> {
  const both = `${searchUrl}/${index},${sideIndex}`
  await request('POST', `${both}/_refresh`)
  const documents: FoundDocument[] = []
  let page = await request<Page>('POST', `${both}/_search?scroll=5m`, { size: 10_000, sort: '_doc', version: true })
  for (;;) {
    if (page._shards.failed > 0) throw new Error(`a shard of ${index} failed to answer`)
    if (page.hits.hits.length === 0) return documents
    for (const { _index, _id, _version, _source } of page.hits.hits) {
      const source = { n: _source.n, amount: _source.amount, note: _source.note }
      documents.push({ id: _id, isInSideIndex: _index === sideIndex, version: _version, source })
    }
    page = await request<Page>('POST', `${searchUrl}/_search/scroll`, { scroll: '5m', scroll_id: page._scroll_id })
  }
}

async function readLetters({ databaseUrl, dataDir }: Places): Promise<FoundLetter[]> {
  const rows = await query<{ state: string; metadata: string; payload: Buffer | null }>(
    databaseUrl,
    'select state, metadata, payload from lazaret_records join lazaret_evidence using (seq)',
  )
  return rows.map(({ state, metadata, payload }) => {
    const { failureClass, code, blob } = JSON.parse(metadata)
    const bytes = blob === undefined ? (payload ?? Buffer.alloc(0)) : readFileSync(resolve(dataDir, 'blobs', blob.path))
    return { state, failureClass, code, bytes }
  })
}

export async function readFindings(places: Places): Promise<Findings> {
  return { documents: await readDocuments(places), letters: await readLetters(places) }
}
