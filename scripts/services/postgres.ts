import { appendFile } from 'node:fs/promises'
import { join } from 'node:path'
import { globSync } from 'tinyglobby'
import { createCertificate } from './certificate.js'
import { cached, installCondaPackage } from './downloads.js'
import { handOver, run } from './programs.js'
import { type Command, LOOPBACK, type Server, type Settings, type Site, settingLines } from './server.js'

const CONDA_VERSION = '17'

/** Debian's PostgreSQL where it is installed, and conda-forge's elsewhere. */
async function findPrograms(): Promise<string> {
  const installed = globSync('/usr/lib/postgresql/*/bin/initdb', { absolute: true }).sort().at(-1)
  if (installed) return join(installed, '..')
  const spec = `postgresql=${CONDA_VERSION}`
  return join(await cached(`postgresql-${CONDA_VERSION}`, (dir) => installCondaPackage(dir, spec)), 'bin')
}

async function prepare({ dir, ports }: Site<'sql'>, settings: Settings): Promise<Command> {
  const programs = await findPrograms()
  const { certificate, key } = await createCertificate(dir)
  const data = join(dir, 'data')
  const options = ['--username=postgres', '--auth=trust', '--encoding=UTF8', '--locale=C', '--no-sync']
  await run(join(programs, 'initdb'), [...options, data], { ...(await handOver(dir)), cwd: dir })
  const all = {
    listen_addresses: LOOPBACK,
    port: ports.sql,
    unix_socket_directories: '',
    max_connections: 200,
    ssl: 'on',
    ssl_cert_file: certificate,
    ssl_key_file: key,
    ...settings,
  }
  const quoted = Object.entries(all).map(([name, value]) => [name, `'${String(value).replaceAll("'", "''")}'`])
  await appendFile(join(data, 'postgresql.conf'), settingLines(Object.fromEntries(quoted), ' = '))
  return { file: join(programs, 'postgres'), args: ['-D', data] }
}

function address({ ports }: Site<'sql'>): string {
  return `postgres://postgres@${LOOPBACK}:${ports.sql}/postgres`
}

async function probe(site: Site<'sql'>): Promise<void> {
  const { Client } = (await import('pg')).default
  const client = new Client({ connectionString: address(site), connectionTimeoutMillis: 5000 })
  await client.connect()
  await client.end()
}

export const postgres: Server<'sql'> = {
  name: 'postgres',
  variable: 'POSTGRES_URL',
  ports: ['sql'],
  refusesRoot: true,
  // SIGTERM would wait for every client to leave, and SIGKILL would orphan the backends and their shared memory.
  signals: { stop: 'SIGINT', kill: 'SIGQUIT' },
  prepare,
  probe,
  address,
}
