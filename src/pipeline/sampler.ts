import type { Observer } from './node.js'
import type { Step } from './processor.js'
import type { Work } from './work.js'

/** Reading the clock costs as much as a cheap processor does, so only one record in this many is timed. */
const RECORDS_PER_SAMPLE = 512

/** Times each processor on sampled records, and scales the time by the records that each sample stands for. */
export class Sampler implements Observer {
  private weight = 1
  private untilSample = 1

  run: Observer['run'] = (node, record) => {
    const start = performance.now()
    const signal = node.run(record)
    node.stats.millis += (performance.now() - start) * this.weight
    return signal
  }

  wrap({ run, probe }: Work): Step {
    if (probe === undefined) return run
    return (record) => {
      if (--this.untilSample > 0) {
        probe.observer = undefined
        return run(record)
      }
      probe.observer = this
      const signal = run(record)
      this.weight = Math.min(RECORDS_PER_SAMPLE, this.weight + 1)
      this.untilSample = this.weight
      return signal
    }
  }
}
