import { Command } from 'commander'
import { printable, shellWord } from './terminal.js'

export interface CommonFlags {
  config?: string
  json?: boolean
}

/** A command with the flags that all take. Its action should import its code when it runs, so that `--help` stays quick. */
export function command(name: string, description: string, examples: readonly string[] = []): Command {
  const created = new Command(name)
    .description(description)
    .option('-c, --config <file>', 'the config file (default: lazaret.yaml)')
    .option('--json', 'print JSON, one object per line')
  if (examples.length > 0)
    created.addHelpText('after', `\nExamples:\n${examples.map((line) => `  ${line}`).join('\n')}`)
  return created
}

/** A command to suggest, with the config that this one was given. */
export function nextCommand({ config }: CommonFlags, words: string): string {
  return printable(`lazaret ${words}${config === undefined ? '' : ` --config ${shellWord(config)}`}`)
}
