import { Command, InvalidArgumentError, Option } from 'commander'
import { type CommonFlags, command } from '../command.js'
import { addFilterFlags, type FilterFlags } from '../filter-flags.js'

export interface DlqFlags extends CommonFlags, FilterFlags {
  limit?: number
  after?: string
  raw?: boolean
  original?: boolean
  file?: string
  reason?: string
  all?: boolean
  olderThan?: string
}

export interface FixtureFlags extends CommonFlags {
  name?: string
  quarantined?: boolean
}

export interface RecoverFlags extends CommonFlags {
  open?: boolean
}

const reading = (): Promise<typeof import('../actions/dlq-read.js')> => import('../actions/dlq-read.js')
const changing = (): Promise<typeof import('../actions/dlq-change.js')> => import('../actions/dlq-change.js')

/** Commander would take a following flag for the reason, and then act without that flag. */
export function reasonOf(text: string): string {
  if (text.trim() === '' || text.startsWith('--'))
    throw new InvalidArgumentError('It needs a reason, for the audit trail.')
  return text
}

export const REASON = ['--reason <text>', 'why, for the audit trail', reasonOf] as const

function positive(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('It must be a whole number above zero.')
  return Number(text)
}

function readingCommands(): Command[] {
  return [
    addFilterFlags(command('groups', 'show unresolved records by cause', ['lazaret dlq groups --since 2h']))
      .option('--limit <count>', 'how many causes to show', positive, 100)
      .action(async (flags: DlqFlags) => (await reading()).groups(flags)),
    addFilterFlags(
      command('list', 'list records, the newest first', ['lazaret dlq list --tenant acme --state pending']),
    )
      .option('--limit <count>', 'how many records to show', positive, 50)
      .option('--after <id>', 'go on from this record, the last of the page before')
      .action(async (flags: DlqFlags) => (await reading()).list(flags)),
    command('show', 'show one record with its audit trail', [
      'lazaret dlq show ID',
      'lazaret dlq show ID --raw > record.txt',
    ])
      .argument('<id>', "the record's id or event id")
      .addOption(new Option('--raw', 'print only its exact bytes, unredacted; this is audited').conflicts('json'))
      .addOption(new Option('--original', 'print the raw bytes from before any correction').implies({ raw: true }))
      .option(...REASON)
      .action(async (id: string, flags: DlqFlags) => (await reading()).show(id, flags)),
    addFilterFlags(
      command('export', 'print records with their original bytes, as JSON lines; this is audited', [
        'lazaret dlq export --group 3fa9c1d2e4b5 > records.jsonl',
      ]),
    )
      .option(...REASON)
      .action(async (flags: DlqFlags) => (await reading()).exportAll(flags)),
    addFilterFlags(command('stats', 'count records by state and class')).action(async (flags: DlqFlags) =>
      (await reading()).stats(flags),
    ),
  ]
}

function changingCommands(): Command[] {
  return [
    command('correct', 'save a revision of a record for the next replay', ['lazaret dlq correct ID --file record.txt'])
      .argument('<id>', "the record's id or event id")
      .requiredOption('--file <file>', 'the corrected record, or - for standard input')
      .option(...REASON)
      .action(async (id: string, flags: DlqFlags) => (await changing()).correct(id, flags)),
    addFilterFlags(
      command('discard', 'give up on pending records', [
        'lazaret dlq discard --tenant load-test --reason "test traffic"',
      ]),
      { state: false },
    )
      .argument('[id...]', "the records' ids or event ids")
      .option('--all', 'every pending record')
      .requiredOption(...REASON)
      .action(async (ids: string[], flags: DlqFlags) => (await changing()).discardRecords(ids, flags)),
    addFilterFlags(
      command('purge', 'remove resolved records for good: those past retention, or those that you name', [
        'lazaret dlq purge',
        'lazaret dlq purge --older-than 7d',
        'lazaret dlq purge --tenant acme --state pending,replayed,discarded --reason "erasure request"',
      ]),
    )
      .option('--older-than <time>', 'unchanged for this long, such as 7d')
      .option('--all', 'every resolved record, whatever its age')
      .option(...REASON)
      .action(async (flags: DlqFlags) => (await changing()).purgeRecords(flags)),
    command('rekey', 'encrypt every stored record with the current key')
      .option(...REASON)
      .action(async (flags: DlqFlags) => (await changing()).rekeyRecords(flags)),
  ]
}

function fixtureCommand(): Command {
  return command('fixture', 'add a record to the fixtures, redacted', ['lazaret dlq fixture ID'])
    .argument('<id>', "the record's id or event id")
    .option('--name <name>', 'what to call the fixture')
    .option('--quarantined', 'expect it to stay quarantined, not to be delivered')
    .action(async (id: string, flags: FixtureFlags) => (await import('../actions/dlq-fixture.js')).fixture(id, flags))
}

export function recoveryCommands(): Command[] {
  const dlq = new Command('dlq').description('review, correct and resolve quarantined records')
  for (const subcommand of [...readingCommands(), ...changingCommands(), fixtureCommand()]) dlq.addCommand(subcommand)
  const recover = command('recover', 'run the recovery service and the review console', [
    'lazaret recover --config lazaret.yaml',
  ])
    .option('--open', 'open the console in a browser')
    .action(async (flags: RecoverFlags) => (await import('../actions/recover.js')).recover(flags))
  return [dlq, recover]
}
