#!/usr/bin/env node
import { readFileSync } from 'node:fs'
import { Command, CommanderError } from 'commander'
import { AuthError, ConfigError, codeOf, LazaretError, UsageError } from '../support/errors.js'
import { packagePath } from '../support/package.js'
import { recoveryCommands } from './commands/recovery.js'
import { replayCommands } from './commands/replay.js'
import { runCommand, validateCommand } from './commands/run.js'
import { simulateCommand } from './commands/simulate.js'
import { printable } from './terminal.js'

function exitStatus(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2
  if (error instanceof AuthError) return 3
  return error instanceof UsageError || error instanceof ConfigError ? 2 : 1
}

/** Only a bug gets a stack trace. What the system refused says enough without one. */
function describe(error: unknown): string {
  if (!(error instanceof Error)) return String(error)
  if (error instanceof ConfigError && error.path.length > 0) return `${error.path.join('.')}: ${error.message}`
  return error instanceof LazaretError || 'syscall' in error ? error.message : (error.stack ?? error.message)
}

function complain(text: string): void {
  console.error(`lazaret: ${text.split('\n').map(printable).join('\n')}`)
}

/** Makes commander throw in place of exiting, and word its complaints as one sentence with a way forward. */
function handleMistakes(command: Command, words: string): void {
  const outputError = (text: string): void => {
    const [, problem, guess] = /^(?:error: )?(.*?)\.?(?:\n\(Did (.*)\))?\n$/s.exec(text) ?? []
    const isEarlyFlag = command.commands.length > 0 && text.includes('unknown option')
    const help = isEarlyFlag ? `put it after the command: ${words} COMMAND --flag` : `see ${words} --help`
    complain(`${problem}; ${guess === undefined ? help : `did ${guess}`}`)
  }
  command.exitOverride().configureOutput({ outputError })
  for (const child of command.commands) handleMistakes(child, `${words} ${child.name()}`)
}

function program(): Command {
  const { version } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as { version: string }
  const root = new Command('lazaret')
    .description('Runs Elasticsearch and OpenSearch ingest pipelines outside the cluster, and quarantines bad records.')
    .version(version)
    .enablePositionalOptions()
  const commands = [runCommand(), validateCommand(), simulateCommand(), ...replayCommands(), ...recoveryCommands()]
  for (const command of commands) root.addCommand(command)
  handleMistakes(root, 'lazaret')
  return root
}

// A failed write is told to the code that made it. With no listener, it would also be thrown.
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') process.exitCode = 1
})
process.stderr.on('error', () => {})

try {
  await program().parseAsync()
} catch (error) {
  if (!(error instanceof CommanderError)) complain(describe(error))
  process.exitCode = exitStatus(error)
}
// A socket or timer that a user's own stage left open must not keep a finished command alive.
setTimeout(() => process.stdout.write('', () => process.exit()), 1000).unref()
