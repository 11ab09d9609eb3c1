/**
 * Follows each page's `sh` blocks as a reader would, in a copy of the quickstart example. Each line must succeed, unless
 * its comment begins "# fails". A `text` block after an `sh` block shows lines that it prints, with `…` for a gap.
 */
import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { copyFileSync, cpSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { expect, it, onTestFinished } from 'vitest'
import { packagePath } from '../../src/support/package.js'
import { lazaret, MAIN, startLazaret, until, workspace, writeFiles } from '../support/cli.js'
import { blocksOf, PAGES } from '../support/docs.js'
import { freePort } from '../support/servers.js'

/** `npm` is what runs these tests. The others are run by recovery-postgres.test.ts and kafka/example.test.ts. */
const RUN_ELSEWHERE = /^(npm|pg_dump|docker compose) /m

class Reader {
  dir = workspace()
  name = `docs-${randomUUID()}`

  constructor(
    readonly blocks,
    readonly port,
  ) {
    cpSync(packagePath('examples/quickstart'), this.dir, { recursive: true })
    onTestFinished(async () => {
      for (const path of [this.name, `_ingest/pipeline/${this.name}`]) await this.cluster('DELETE', path)
    })
  }

  cluster(method, path, body = undefined) {
    const headers = { 'content-type': 'application/json' }
    return fetch(`${process.env.OPENSEARCH_URL}/${path}`, { method, headers, body: JSON.stringify(body) })
  }

  /** Puts this test's own cluster, index, pipeline and port in place of the page's. */
  own(code) {
    return code
      .replaceAll('http://127.0.0.1:9200', process.env.OPENSEARCH_URL)
      .replace(/127\.0\.0\.1:9\d{3}\b/g, `127.0.0.1:${this.port}`)
      .replace(/(--index|index:) \w+/g, `$1 ${this.name}`)
      .replace('/_ingest/pipeline ', `/_ingest/pipeline/${this.name} `)
  }

  saveConfig() {
    writeFiles(this.dir, { 'lazaret.yaml': this.own(this.blocks.find(({ language }) => language === 'yaml').code) })
  }

  /** ID and GROUP stand for the largest cause that is still pending. */
  async filledIn(line) {
    if (!/\b(ID|GROUP)\b/.test(line)) return line
    const [{ group, sample }] = (await lazaret(this.dir, ['dlq', 'groups', '--json'])).jsonLines()
    return line.replace(/\bID\b/, sample.id).replace(/\bGROUP\b/, group)
  }

  /** Gives the status, and what a terminal would show. A service is stopped with Ctrl-C once it listens. */
  async type(line) {
    const script = `lazaret() { "$NODE" "$MAIN" "$@"; }; ${await this.filledIn(this.own(line))}`
    const env = { ...process.env, NODE: process.execPath, MAIN, BROWSER: 'true' }
    const shell = spawn('bash', ['-o', 'pipefail', '-c', script], {
      cwd: this.dir,
      env,
      stdio: ['ignore'],
      detached: true,
    })
    const signalAll = (signal) => shell.exitCode === null && process.kill(-shell.pid, signal)
    onTestFinished(() => void signalAll('SIGKILL'))
    let log = ''
    shell.stderr.setEncoding('utf8').on('data', (more) => {
      log += more
      if (more.includes('is listening')) signalAll('SIGINT')
    })
    const [stdout, [status]] = await Promise.all([text(shell.stdout), once(shell, 'close')])
    return { status, screen: stdout + log.replace(/^\{"level".*/gm, (entry) => JSON.parse(entry).msg) }
  }
}

/** What a page's prose has the reader do: at the `start`, and before each line that begins with a key of `before`. */
const fixPipeline = ({ dir }) => copyFileSync(join(dir, 'pipeline-fixed.json'), join(dir, 'pipeline.json'))
const AFTER_A_RUN = { start: ({ dir }) => lazaret(dir, ['run']), before: { 'lazaret replay': fixPipeline } }
const PROSE = {
  'README.md': { start: ({ dir }) => rmSync(join(dir, 'lazaret.yaml')) },
  'docs/getting-started.md': {
    before: { 'lazaret validate': (reader) => reader.saveConfig() },
  },
  'docs/runbook.md': {
    ...AFTER_A_RUN,
    before: {
      'lazaret test': fixPipeline,
      'lazaret dlq correct': ({ dir }) => writeFiles(dir, { 'record.txt': '2026-09-11T08:00:00Z|evt-1|a|b|200|1.5' }),
    },
  },
  'docs/console.md': {
    start: ({ dir, port }) =>
      writeFiles(dir, {
        'lazaret.yaml': { source: { type: 'stdin' }, sink: { type: 'stdout' }, recovery: { listen: port } },
      }),
  },
  'docs/http.md': {
    async start(reader) {
      reader.saveConfig()
      writeFiles(reader.dir, { 'pipeline.json': { processors: [] }, 'pipelines/other.json': { processors: [] } })
      const { output } = startLazaret(reader.dir, ['run'])
      await until(() => output.stderr.includes('is listening'))
    },
  },
  'docs/moving-from-ingest-nodes.md': {
    async start(reader) {
      const pipeline = { processors: [{ uppercase: { field: 'a' } }] }
      await reader.cluster('PUT', `_ingest/pipeline/${reader.name}`, pipeline)
      writeFiles(reader.dir, { 'request.json': { pipeline, docs: [{ _source: { a: 'b' } }] } })
      reader.saveConfig()
    },
  },
}

const isRunnable = ({ language, code }) => language === 'sh' && !RUN_ELSEWHERE.test(code)
const linesOf = (code) => code.split('\n').filter((line) => line !== '')
const pages = PAGES.filter((page) => blocksOf(page).some(isRunnable))

it('finds the pages with commands', () => {
  expect(pages.map(({ path }) => path)).toEqual(expect.arrayContaining([...Object.keys(PROSE), 'docs/replay.md']))
})

it.for(pages.map((page) => [page.path, blocksOf(page)]))('%s works as written', async ([path, blocks]) => {
  const { start = () => {}, before = {} } = PROSE[path] ?? AFTER_A_RUN
  const reader = new Reader(blocks, await freePort())
  await start(reader)
  for (const [i, block] of blocks.entries()) {
    if (!isRunnable(block)) continue
    let printed = ''
    for (const line of linesOf(block.code.replaceAll('\\\n', ''))) {
      for (const [words, act] of Object.entries(before)) if (line.startsWith(words)) act(reader)
      const { status, screen } = await reader.type(line.replace(/\| curl /, '$&--fail '))
      expect(status, `${block.place}: ${line}\n${screen}`).toBe(line.includes('# fails') ? 1 : 0)
      printed += screen
    }
    if (blocks[i + 1]?.language !== 'text') continue
    const shown = linesOf(blocks[i + 1].code).filter((line) => line !== '…')
    expect(linesOf(printed), blocks[i + 1].place).toEqual(expect.arrayContaining(shown))
  }
})
