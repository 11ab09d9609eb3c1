import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { codeOf, LazaretError } from '../../src/support/errors.js'

export interface Account {
  readonly uid?: number
  readonly gid?: number
}

const SOURCES: Readonly<Record<string, string>> = {
  java: 'a JDK, version 17 or later',
  mvn: 'Apache Maven',
  micromamba: 'micromamba',
  openssl: 'OpenSSL',
  ps: 'procps',
}

export const isRoot = (): boolean => process.getuid?.() === 0

/** Runs a program to its end and returns what it printed. */
export async function run(
  file: string,
  args: readonly string[],
  options: Account & { cwd?: string; env?: NodeJS.ProcessEnv } = {},
): Promise<string> {
  try {
    return (await promisify(execFile)(file, args, { ...options, maxBuffer: 2 ** 26 })).stdout
  } catch (error) {
    if (codeOf(error) === 'ENOENT') {
      throw new LazaretError(`The ${file} command is not on the PATH: install ${SOURCES[file] ?? file} and try again.`)
    }
    const { stdout = '', stderr = '' } = error as { stdout?: string; stderr?: string }
    throw new LazaretError(`${file} failed:\n${lastLines(stdout + stderr)}`, { cause: error })
  }
}

export function lastLines(text: string): string {
  return text.trimEnd().split('\n').slice(-20).join('\n')
}

/** Under root, gives `dir` to `nobody` and returns that account. Any other user already owns it and stays as they are. */
export async function handOver(dir: string): Promise<Account> {
  if (!isRoot()) return {}
  const uid = Number(await run('id', ['-u', 'nobody']))
  const gid = Number(await run('id', ['-g', 'nobody']))
  await run('chown', ['-R', `${uid}:${gid}`, dir])
  return { uid, gid }
}
