import { type Command, InvalidArgumentError } from 'commander'
import { type CommonFlags, command } from '../command.js'
import { addFilterFlags, type FilterFlags } from '../filter-flags.js'
import { REASON, reasonOf } from './recovery.js'

export interface ReplayFlags extends CommonFlags, FilterFlags {
  all?: boolean
  dryRun?: boolean
  overwrite?: boolean
  override?: string
  rate?: number
  reason?: string
}

function rateOf(text: string): number {
  const rate = Number(text.replace(/\/s$/, ''))
  if (!(rate > 0)) throw new InvalidArgumentError('It must be a number of records a second, above zero.')
  return rate
}

function testCommand(): Command {
  return command('test', 'run the fixtures, and write nothing', ['lazaret test --config lazaret.yaml']).action(
    async (flags: CommonFlags) => (await import('../actions/test.js')).test(flags),
  )
}

function replayCommand(): Command {
  const replay = command('replay', 'send pending records through the pipeline again, once the fixtures pass', [
    'lazaret replay --all --dry-run',
    'lazaret replay --group 3fa9c1d2e4b5 --rate 500',
    'lazaret replay --class TRANSIENT --since 2h',
  ])
  return addFilterFlags(replay, { state: false })
    .argument('[id...]', "the records' ids or event ids")
    .option('--all', 'every pending record')
    .option('--dry-run', 'count those that would now pass, say why the others would not, and write nothing')
    .option('--rate <count>', 'at most this many records a second (default: as fast as the sink takes them)', rateOf)
    .option('--overwrite', "replace other documents that hold the records' ids; this is audited")
    .option('--override <reason>', 'replay although the fixtures fail or are missing; this is audited', reasonOf)
    .option(...REASON)
    .action(async (ids: string[], flags: ReplayFlags) =>
      (await import('../actions/replay.js')).replayRecords(ids, flags),
    )
}

export function replayCommands(): Command[] {
  return [testCommand(), replayCommand()]
}
