import { type FixtureFailure, howToAddFixture, runFixtures } from '../../fixtures/run.js'
import { LazaretError } from '../../support/errors.js'
import type { CommonFlags } from '../command.js'
import { configOf, withConfig } from '../context.js'
import { formatCount, printable, printLine } from '../terminal.js'

function failureText(file: string | null, { name, line, differences }: FixtureFailure): string {
  const lines = differences.flatMap(({ field, expected, actual }) => [
    `  ${field ?? 'outcome'}`,
    `    - expected  ${expected}`,
    `    + actual    ${actual}`,
  ])
  return [`${file}:${line}: ${name}`, ...lines, ''].map(printable).join('\n')
}

export function test(flags: CommonFlags): Promise<void> {
  return withConfig(configOf(flags), async (config, log) => {
    const { file, total, passed, failures } = await runFixtures(config, log)
    if (total === 0) throw new LazaretError(`there are no fixtures; ${howToAddFixture(config)}`)
    if (failures.length > 0) process.exitCode = 1
    const summary = `${formatCount(passed)} of ${formatCount(total)} fixtures passed.`
    await printLine(
      flags.json
        ? printable(JSON.stringify({ file, passed, failed: failures.length, failures }))
        : [...failures.map((failure) => failureText(file, failure)), summary].join('\n'),
    )
  })
}
