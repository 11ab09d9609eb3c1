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

function describe(error: unknown): string {
  if (error instanceof ConfigError && error.path.length > 0) return `${error.path.join('.')}: ${error.message}`
  if (error instanceof LazaretError) return error.message
  return error instanceof Error ? (error.stack ?? error.message) : String(error)
}

function throwInsteadOfExiting(command: Command): void {
  command.exitOverride()
  command.commands.forEach(throwInsteadOfExiting)
}

const { version } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as {
  version: string
}
const program = new Command('lazaret')
  .description('Runs Elasticsearch and OpenSearch ingest pipelines outside the cluster, and quarantines bad records.')
  .version(version)
  .enablePositionalOptions()
for (const command of [
  runCommand(),
  validateCommand(),
  simulateCommand(),
  ...replayCommands(),
  ...recoveryCommands(),
]) {
  program.addCommand(command)
}
throwInsteadOfExiting(program)

// A reader that leaves early, as `head` does, is told to the write that met it.
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') process.exitCode = 1
})

try {
  await program.parseAsync()
} catch (error) {
  if (!(error instanceof CommanderError))
    console.error(`lazaret: ${describe(error).split('\n').map(printable).join('\n')}`)
  process.exitCode = exitStatus(error)
}
// A socket or timer that a user's own stage left open must not keep a finished command alive.
setTimeout(() => process.stdout.write('', () => process.exit()), 1000).unref()
