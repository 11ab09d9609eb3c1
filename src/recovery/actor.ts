import { userInfo } from 'node:os'

function userName(): string {
  try {
    return userInfo().username
  } catch {
    return `uid ${process.getuid?.()}`
  }
}

/** `LAZARET_ACTOR` names the person behind a shared account. The account is recorded all the same. */
export function actorName(): string {
  const person = process.env.LAZARET_ACTOR || process.env.SUDO_USER
  return person ? `${person} (as ${userName()})` : userName()
}
