import type { Command } from 'commander'

export function recoveryCommands(): Command[] {
  return []
}
