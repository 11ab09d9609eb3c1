import { readdirSync } from 'node:fs'
import { basename } from 'node:path'
import { Argument, Command, InvalidArgumentError } from 'commander'
import { LazaretError } from '../src/support/errors.js'
import { Bench } from './harness/bench.js'
import { formatReport, type Report, ratiosOf, summarise } from './harness/report.js'
import type { Sample, Workload } from './harness/workload.js'

interface Options {
  readonly scale: number
  readonly repeats: number
  readonly only?: string[]
  readonly json?: boolean
}

const WORKLOADS = new URL('./workloads/', import.meta.url)
const NAMES = readdirSync(WORKLOADS)
  .filter((file) => file.endsWith('.ts'))
  .map((file) => basename(file, '.ts'))

async function runWorkload(name: string, { scale, repeats, only }: Options): Promise<Report | undefined> {
  const workload: Workload = (await import(new URL(`${name}.ts`, WORKLOADS).href)).default
  const bench = new Bench(scale)
  try {
    const all = await workload.prepare(bench)
    if (all.length === 0) return undefined
    const contenders = all.filter((contender) => only?.includes(contender.name) ?? true)
    if (contenders.length === 0) {
      throw new LazaretError(`Its contenders are ${all.map((contender) => contender.name).join(', ')}.`)
    }
    const samples = contenders.map((): Sample[] => [])
    // Taking turns spreads any change in the machine's load over all the contenders.
    for (let round = 1; round <= repeats; round++) {
      for (const [index, contender] of contenders.entries()) {
        console.error(`${name}: ${contender.name}, run ${round} of ${repeats}`)
        samples[index]!.push(await contender.run())
      }
    }
    const results = contenders.map((contender, index) => summarise(contender.name, samples[index]!))
    return {
      workload: name,
      description: workload.description,
      repeats,
      results,
      ratios: workload.hasRatios === false ? {} : ratiosOf(results),
    }
  } finally {
    await bench.close()
  }
}

async function main(names: string[], options: Options): Promise<void> {
  for (const name of names.length > 0 ? names : NAMES) {
    try {
      const report = await runWorkload(name, options)
      if (report === undefined) console.error(`${name}: skipped`)
      else console.log(options.json ? JSON.stringify(report) : formatReport(report))
    } catch (error) {
      console.error(`${name} failed.`, error instanceof LazaretError ? error.message : error)
      process.exitCode = 1
    }
  }
}

function positive(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError('It must be a number above zero.')
  return Number(text)
}

// Exiting, where the default would be to die, lets the servers and folders be cleaned up.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1))

await new Command('npm run bench --')
  .description('Compares records per CPU-second. Needs Linux, and a machine that is doing nothing else.')
  .addArgument(new Argument('[workloads...]', 'the workloads to run, or else all').choices(NAMES))
  .option('--scale <factor>', 'multiplies the size of the input: 0.01 makes a smoke run', positive, 1)
  .option('--repeats <count>', 'runs of each contender', (text) => Math.ceil(positive(text)), 3)
  .option('--only <contenders>', 'runs only these, separated by commas', (text) => text.split(','))
  .option('--json', 'prints one object for each workload')
  .action(main)
  .parseAsync()
