import type { Command } from 'commander'
import { type CommonFlags, command } from '../command.js'

function testCommand(): Command {
  return command('test', 'run the fixtures, and write nothing', ['lazaret test --config lazaret.yaml']).action(
    async (flags: CommonFlags) => (await import('../actions/test.js')).test(flags),
  )
}

export function replayCommands(): Command[] {
  return [testCommand()]
}
