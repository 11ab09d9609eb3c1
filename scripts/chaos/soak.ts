import { Command } from 'commander'
import { atLeast, conclude } from './script.js'
import { type Pace, soak } from './soaking.js'

const pace = new Command('soak')
  .description('Runs run and recover from Kafka and from files, and fails if their memory or handles grow.')
  .option('--minutes <count>', 'how long', atLeast(1), 20)
  .option('--rate <count>', 'records a second from each source', atLeast(50), 300)
  .option('--seed <number>', 'decides the inputs', atLeast(0), 1)
  .parse()
  .opts<Pace>()

await conclude(async (servers) => {
  const passes = await Promise.all([soak(servers, 'kafka', pace), soak(servers, 'file', pace)])
  return passes.every(Boolean)
})
