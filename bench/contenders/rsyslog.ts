import { existsSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { LOOPBACK } from '../../scripts/services/server.js'
import { LazaretError } from '../../src/support/errors.js'
import type { Bench } from '../harness/bench.js'
import type { Input } from '../harness/input.js'
import { measureProgram } from '../harness/measure.js'
import { type Contender, expectCount, type Sample } from '../harness/workload.js'

const RSYSLOGD = '/usr/sbin/rsyslogd'

type Attributes = Readonly<Record<string, string | number>>

export interface RsyslogJob {
  /** A liblognorm version 2 rule that takes a line apart. */
  readonly rule: string
  /** Each field of the document: the parameters of a template's `property`, or of a `constant` if they have a `value`. */
  readonly document: Readonly<Record<string, Attributes>>
}

function statement(name: string, parameters: Attributes): string {
  return `${name}(${Object.entries(parameters)
    .map(([key, value]) => `${key}="${value}"`)
    .join(' ')})`
}

/** A list template and large batches on one worker are rsyslog at its fastest. `set` statements cost far more. */
function configuration(job: RsyslogJob, dir: string, input: Input, port: number): string {
  const fields = Object.entries(job.document).map(([outname, source]) =>
    statement('value' in source ? 'constant' : 'property', { outname, format: 'jsonf', ...source }),
  )
  const queue = {
    'queue.type': 'FixedArray',
    'queue.size': 100_000,
    'queue.dequeueBatchSize': 2000,
    'queue.workerThreads': 1,
  }
  const bulk = { bulkmode: 'on', maxbytes: '10m', searchIndex: 'bench', searchType: '', template: 'document' }
  return [
    statement('global', { workDirectory: dir }),
    ...['imfile', 'mmnormalize', 'omelasticsearch'].map((load) => statement('module', { load })),
    `${statement('template', { name: 'document', type: 'list', 'option.jsonf': 'on' })} {`,
    ...fields,
    '}',
    `${statement('ruleset', { name: 'index', ...queue })} {`,
    statement('action', { type: 'mmnormalize', useRawMsg: 'on', rulebase: join(dir, 'rules') }),
    statement('action', { type: 'omelasticsearch', server: LOOPBACK, serverport: port, ...bulk }),
    '}',
    statement('input', { type: 'imfile', file: input.path, tag: 'bench', ruleset: 'index' }),
    '',
  ].join('\n')
}

/** rsyslog from a file to the counting endpoint. It checks nothing, so it sends the malformed lines too. */
export function rsyslog(bench: Bench, input: Input, job: RsyslogJob): Contender {
  return {
    name: 'rsyslog',
    async run(): Promise<Sample> {
      if (!existsSync(RSYSLOGD)) {
        throw new LazaretError('rsyslog is missing: install the rsyslog and rsyslog-elasticsearch packages.')
      }
      const endpoint = await bench.bulkEndpoint()
      const dir = bench.folder()
      const config = join(dir, 'rsyslog.conf')
      await writeFile(join(dir, 'rules'), `version=2\nrule=:${job.rule}\n`)
      await writeFile(config, configuration(job, dir, input, endpoint.port))
      const { stdout: _, ...cost } = await measureProgram(RSYSLOGD, ['-n', '-f', config, '-i', join(dir, 'pid')], {
        until: (signal) => endpoint.received(input.records, signal),
      })
      expectCount('documents from rsyslog', await endpoint.count(), input.records)
      return { records: input.records, ...cost }
    },
  }
}
