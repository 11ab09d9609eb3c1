import type { Command } from 'commander'
import { type CommonFlags, command } from '../command.js'

export interface SimulateFlags extends CommonFlags {
  pipelines?: string
}

export function simulateCommand(): Command {
  return command('simulate', 'answer _ingest/pipeline/_simulate request bodies')
    .argument('<file...>', 'request bodies')
    .option('--pipelines <path>', 'named pipelines: a folder, or the saved output of GET _ingest/pipeline')
    .action(async (files: string[], flags: SimulateFlags) =>
      (await import('../actions/simulate.js')).simulateFiles(files, flags),
    )
}
