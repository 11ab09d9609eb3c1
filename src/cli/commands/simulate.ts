import { type Command, Option } from 'commander'
import { type CommonFlags, command } from '../command.js'

export interface SimulateFlags extends CommonFlags {
  pipelines?: string
  verbose?: boolean
  compare?: string
}

export function simulateCommand(): Command {
  const compare = new Option('--compare <url>', "show where a cluster's answers and ours differ, and exit 1 if they do")
  return command('simulate', 'answer _ingest/pipeline/_simulate request bodies', [
    'lazaret simulate request.json',
    'lazaret simulate --verbose --pipelines pipelines/ request.json',
    'lazaret simulate --compare http://127.0.0.1:9200 samples.json',
  ])
    .argument('<file...>', "request bodies, in JSON or YAML; one with only docs uses the config's pipeline")
    .option('--pipelines <path>', 'named pipelines: a folder, or the saved output of GET _ingest/pipeline')
    .option('--verbose', "give each processor's result")
    .addOption(compare.conflicts('verbose'))
    .action(async (files: string[], flags: SimulateFlags) =>
      (await import('../actions/simulate.js')).simulateFiles(files, flags),
    )
}
