import { type Command, InvalidArgumentError, Option } from 'commander'
import { type CommonFlags, command } from '../command.js'

export interface RunFlags extends CommonFlags {
  pipeline?: string
  input?: string[]
  output?: string
  index?: string
  format?: 'lines' | 'json'
  follow?: boolean
  fromStart?: boolean
}

/** An empty value is a shell variable that was not set. */
function filled(text: string): string {
  if (text === '') throw new InvalidArgumentError('It is empty.')
  return text
}

/** Commander would keep the last value and pass over the others in silence. */
function once(text: string, earlier: string | undefined): string {
  if (earlier !== undefined) throw new InvalidArgumentError('The flag can be given only once.')
  return filled(text)
}

function each(text: string, earlier: string[] = []): string[] {
  earlier.push(filled(text))
  return earlier
}

export function runCommand(): Command {
  return command('run', 'read, transform and deliver records', [
    'lazaret run --config lazaret.yaml',
    'lazaret run --pipeline nginx.json --input access.log --output http://127.0.0.1:9200 --index web',
    'tail -n 5 app.log | lazaret run --pipeline app.json --input - --output -',
  ])
    .option('--pipeline <file>', 'an ingest pipeline definition', once)
    .option('--input <file...>', 'files or globs, or - for standard input', each)
    .option('--output <target>', 'a cluster URL, a file, or - for standard output', once)
    .option('--index <name>', 'the index, alias or data stream, where the output is a cluster', once)
    .addOption(
      new Option(
        '--format <format>',
        'how to read the input (default: json for .jsonl and .ndjson, else lines)',
      ).choices(['lines', 'json']),
    )
    .option('--follow', 'keep reading as files grow and rotate')
    .option('--from-start', 'read files again from their start; records keep their ids')
    .action(async (flags: RunFlags) => (await import('../actions/run.js')).run(flags))
}

export function validateCommand(): Command {
  return command('validate', 'check the config and its pipelines, and run nothing', [
    'lazaret validate --config lazaret.yaml',
  ]).action(async (flags: CommonFlags) => (await import('../actions/validate.js')).validate(flags))
}
