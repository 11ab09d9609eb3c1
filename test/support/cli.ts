import { spawn } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { onTestFinished } from 'vitest'

export const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url))

/** A folder that is removed after the test. Objects in `files` are written as JSON, which is also YAML. */
export function workspace(files = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'lazaret-test-'))
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 3 }))
  writeFiles(dir, files)
  return dir
}

export function writeFiles(dir, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true })
    writeFileSync(
      join(dir, name),
      typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
    )
  }
}

/** Starts the built command, and kills it after the test. `done` gives its status, its output and its JSON lines. */
export function startLazaret(cwd, args, { env = {}, input = undefined } = {}) {
  const child = spawn(process.execPath, [MAIN, ...args], { cwd, env: { ...process.env, ...env } })
  onTestFinished(() => void child.kill('SIGKILL'))
  const output = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text
    })
  }
  child.stdin.on('error', () => {})
  if (input !== undefined) child.stdin.end(input)
  const done = new Promise((resolve) => {
    child.on('close', (status, signal) => {
      const jsonLines = () =>
        output.stdout
          .split('\n')
          .filter(Boolean)
          .map((line) => JSON.parse(line))
      resolve({ status, signal, ...output, jsonLines })
    })
  })
  return { child, output, done }
}

export function lazaret(cwd, args, options = {}) {
  return startLazaret(cwd, args, { input: '', ...options }).done
}

/** Polls until `check` gives something truthy. */
export async function until(check, millis = 30_000) {
  for (const deadline = Date.now() + millis; ; ) {
    const result = await check()
    if (result) return result
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${check}`)
    await new Promise((resolve) => setTimeout(resolve, 20))
  }
}
