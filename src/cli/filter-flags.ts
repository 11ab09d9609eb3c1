import type { Command } from 'commander'

export interface FilterFlags {
  id?: string[]
  eventId?: string[]
  group?: string[]
  tenant?: string[]
  class?: string[]
  state?: string[]
  since?: string
  until?: string
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value]
}

/** The flags that choose records. Each of the first six can be repeated. */
export function addFilterFlags(command: Command, { state = true }: { state?: boolean } = {}): Command {
  command
    .option('--id <id>', 'a record', collect)
    .option('--event-id <id>', 'the records with this event id', collect)
    .option('--group <group>', 'a cause, as `dlq groups` names it', collect)
    .option('--tenant <name>', "a tenant's records", collect)
    .option('--class <class>', 'VALIDATION, TRANSFORM, TIMEOUT, REJECTED, TRANSIENT or UNKNOWN', collect)
  if (state) command.option('--state <state>', 'PENDING_REVIEW, REPLAYING, REPLAYED or DISCARDED', collect)
  return command
    .option('--since <time>', 'failed at or after this UTC time, or this long ago: 2026-09-11T08:00, 2h')
    .option('--until <time>', 'failed before this time')
}
