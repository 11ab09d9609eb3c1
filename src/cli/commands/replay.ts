import type { Command } from 'commander'

export function replayCommands(): Command[] {
  return []
}
