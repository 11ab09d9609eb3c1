import { Command, Option } from 'commander'
import { FEWEST_KILLS, planLegs, runLeg, type Scale } from './legs.js'
import { atLeast, conclude, say } from './script.js'

const { source, ...scale } = new Command('chaos')
  .description('Runs the build in dist/ through kills, outages and a full disk, then accounts for every input.')
  .option('--seed <number>', 'decides the inputs and the order of the faults', atLeast(0), 1)
  .option('--records <count>', 'how many inputs', atLeast(20_000), 1_000_000)
  .option('--kills <count>', 'how many SIGKILLs across run, recover and replay', atLeast(FEWEST_KILLS), 100)
  .addOption(new Option('--source <type>', 'run only this leg').choices(['kafka', 'file']))
  .parse()
  .opts<Scale & { source?: string }>()

await conclude(async (servers) => {
  let hasPassed = true
  for (const leg of planLegs(scale).filter((leg) => leg.source === (source ?? leg.source))) {
    const result = await runLeg(servers, leg, say)
    console.log(JSON.stringify({ source: leg.source, seed: scale.seed, records: leg.records, ...result }, null, 2))
    hasPassed &&= result.logs === undefined
  }
  return hasPassed
})
