import type { Verdict } from './checker.js'
import { type Fault, Ingestion, type Outage } from './faults.js'
import { generateInputs } from './inputs.js'
import { Random } from './random.js'
import { type ReplayFault, replayThrough } from './replays.js'
import { Rig, type RigOptions } from './rig.js'
import type { Servers } from './servers.js'

/** One topology taken through its faults. */
export interface Leg extends RigOptions {
  readonly seed: number
  readonly records: number
  readonly faults: readonly Fault[]
  /** Without them, the leg ends before the fix. */
  readonly replayFaults?: readonly ReplayFault[]
  readonly longestOutage: number
}

export interface LegResult {
  readonly faults: Record<string, number>
  readonly disk: string
  readonly quarantined: Verdict
  readonly replayed: Verdict | undefined
  /** Where the logs are, if there was a breach. */
  readonly logs: string | undefined
}

export interface Scale {
  readonly seed: number
  readonly records: number
  readonly kills: number
}

/** From this many kills on, a run has every outage, and some outlast lazaret's timeouts. */
const THOROUGH_KILLS = 50
export const FEWEST_KILLS = 8

function times<Name extends string>(count: number, name: Name): Name[] {
  return Array(count).fill(name)
}

function troubles(...servers: ('opensearch' | 'kafka' | 'postgres')[]): Outage[] {
  return servers.flatMap((server) => [`cut ${server}`, `hang ${server}`, `mute ${server}`] as const)
}

/** Kafka to OpenSearch with a dead-letter topic, and then files to OpenSearch with dead-letter files. */
export function planLegs({ seed, records, kills }: Scale): Leg[] {
  const isThorough = kills >= THOROUGH_KILLS
  const longestOutage = isThorough ? 12_000 : 2000
  // A killed `recover` holds its place in a consumer group for 15 seconds, so the file leg takes most of those.
  const [few, more] = [Math.round(kills * 0.06), Math.round(kills * 0.14)]
  const runKills = kills - 2 * (few + more) - 3
  const fileRunKills = Math.floor(runKills / 3)
  const kafkaRecords = Math.round(records * 0.75)
  const kafkaOutages: Outage[] = isThorough
    ? [...troubles('opensearch', 'kafka', 'postgres'), 'restart kafka', 'restart postgres', 'crash opensearch']
    : ['cut kafka', 'mute opensearch']
  const fileOutages: Outage[] = isThorough ? troubles('opensearch') : ['cut opensearch']
  const replayOutages: Outage[] = isThorough ? [...troubles('opensearch', 'postgres'), 'restart opensearch'] : []
  return [
    {
      ...{ source: 'kafka', runners: 2, seed, records: kafkaRecords, longestOutage },
      faults: [
        ...times(runKills - fileRunKills, 'kill run'),
        ...times(few, 'kill recover'),
        ...kafkaOutages,
        'kill run unanswered',
        'crash kafka',
      ],
      replayFaults: times(few, 'kill replay'),
    },
    {
      ...{ source: 'file', seed: seed + 1, records: records - kafkaRecords, longestOutage },
      faults: [
        ...times(fileRunKills, 'kill run'),
        ...times(more, 'kill recover'),
        ...fileOutages,
        'kill run unanswered',
        'crash postgres',
        'fill disk',
        'fill disk and kill run',
      ],
      replayFaults: [...times(more, 'kill replay'), ...replayOutages, 'crash postgres'],
    },
  ]
}

export function runLeg(servers: Servers, leg: Leg, say: (text: string) => void = () => {}): Promise<LegResult> {
  const inputs = generateInputs(leg.seed, leg.records)
  const random = new Random(leg.seed)
  const faults: LegResult['faults'] = {}
  const count = (fault: string): void => {
    faults[fault] = (faults[fault] ?? 0) + 1
    say(`${leg.source}: ${fault}`)
  }
  return Rig.use(servers, leg, async (rig) => {
    say(`${leg.source}: working in ${rig.dir}`)
    await new Ingestion(rig, inputs, random, leg.longestOutage).run(random.shuffled(leg.faults), count)
    const quarantined = await rig.check(inputs, 'quarantined')
    say(`${leg.source}: before the fix, breaches: ${JSON.stringify(quarantined.breaches)}`)
    let replayed: Verdict | undefined
    if (leg.replayFaults !== undefined) {
      await replayThrough(rig, random.shuffled(leg.replayFaults), random, (fault) =>
        count(fault === 'kill replay' ? fault : `${fault} in a replay`),
      )
      replayed = await rig.check(inputs, 'replayed')
    }
    return { faults, disk: rig.disk.method, quarantined, replayed, logs: rig.isKept ? rig.dir : undefined }
  })
}
