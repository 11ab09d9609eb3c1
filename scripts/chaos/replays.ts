import { setTimeout as sleep } from 'node:timers/promises'
import { BULK_REQUEST, inflictOutage, type Outage } from './faults.js'
import { setRefusals, writePipeline } from './project.js'
import type { Random } from './random.js'
import type { Rig } from './rig.js'

export type ReplayFault = Outage | 'kill replay'

const LONGEST_LIFE_MILLIS = 1500
const OUTAGE_MILLIS = 2000
/** The rate is set so that each fault has this long to itself before the records run out. */
const SECONDS_PER_FAULT = 4

/** Fixes the pipeline, and replays until a replay ends with nothing left to do. */
export async function replayThrough(
  rig: Rig,
  faults: readonly ReplayFault[],
  random: Random,
  onSurvived: (fault: ReplayFault) => void,
): Promise<void> {
  writePipeline(rig.dir, rig.places, true, 2)
  await setRefusals(rig.places, false)
  const replay = rig.worker('replay', ['replay', '--all'])
  for (const [done, fault] of faults.entries()) {
    const pending = await rig.countLetters("state <> 'REPLAYED'")
    const writing = rig.proxies.opensearch[0]!.sees(BULK_REQUEST)
    replay.start('--rate', String(Math.ceil(pending / (SECONDS_PER_FAULT * (faults.length - done + 1)))))
    await rig.waitFor('replay to write', Promise.race([writing, replay.exited]))
    await sleep(random.below(LONGEST_LIFE_MILLIS))
    if (replay.hasQuit) throw new Error(`replay ended before its fault:\n${replay.logTail}`)
    if (fault === 'kill replay') await replay.end('SIGKILL')
    else {
      await inflictOutage(rig, fault, () => sleep(OUTAGE_MILLIS))
      // Unlike the services, a replay may fail in an outage. It must only leave the records fit for the next.
      await rig.waitFor('replay to stop', replay.end('SIGTERM'))
    }
    onSurvived(fault)
  }
  await rig.runToEnd('replay', '--all')
}
