/** `npm start`: runs the quickstart example in a fresh copy, and says what to try next. */
import { spawnSync } from 'node:child_process'
import { cpSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { Totals } from '../src/record/ledger.js'
import { packagePath } from '../src/support/package.js'

const folder = process.argv[2] ?? 'demo'
const config = join(folder, 'lazaret.yaml')

function lazaret(...args: string[]): string {
  const { status, stdout } = spawnSync(
    process.execPath,
    [packagePath('dist/cli/main.js'), ...args, '--config', config],
    {
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'inherit'],
    },
  )
  if (status !== 0) process.exit(status ?? 1)
  return stdout
}

rmSync(join(folder, '.lazaret'), { recursive: true, force: true })
cpSync(packagePath('examples/quickstart'), folder, { recursive: true })

const { read, delivered, dropped, quarantined } = JSON.parse(lazaret('run', '--json')) as Totals
const steps: [command: string, result: string][] = [
  [`cd ${folder}`, ''],
  ['npx lazaret replay --all', 'is refused, because a fixture fails'],
  ['cp pipeline-fixed.json pipeline.json', "adds tenant-3's date format"],
  ['npx lazaret test', 'now passes'],
  ['npx lazaret replay --all --dry-run', 'shows what the fix would rescue'],
  ['npx lazaret replay --all', 'delivers those records, once each'],
]

console.log(`$ lazaret run
${read} read: ${delivered} delivered, ${dropped} dropped, ${quarantined} quarantined
The documents are in ${join(folder, '.lazaret', 'documents.jsonl')}.

$ lazaret dlq groups
${lazaret('dlq', 'groups').trimEnd()}

Next, fix the largest cause and replay it:

${steps.map(([command, result]) => `  ${result === '' ? command : `${command.padEnd(40)}# ${result}`}`).join('\n')}

Or review the failures in a browser:

  npm run console
`)
