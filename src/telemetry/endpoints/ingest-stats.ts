import { hostname } from 'node:os'
import type { StepStats } from '../../pipeline/node.js'
import type { PipelineTally, ProcessorTally, StepTallies } from '../figures/steps.js'

function figures({ count, millis, failed }: StepStats, current = 0): object {
  return { count, time_in_millis: Math.round(millis), current, failed }
}

function processorStats({ node, tally }: ProcessorTally): object {
  const name = node.tag ? `${node.type}:${node.tag}` : node.type
  return { [name]: { type: node.condition === undefined ? node.type : 'conditional', stats: figures(tally.stats) } }
}

function pipelineStats(pipeline: PipelineTally, current: number): object {
  const processors = [...pipeline.processors.values()]
  const millis = processors.reduce((total, { tally }) => total + tally.stats.millis, 0)
  return { ...figures({ ...pipeline.tally.stats, millis }, current), processors: processors.map(processorStats) }
}

/** The body of `GET /_nodes/stats/ingest`, for a cluster of one node. */
export function ingestStats(steps: StepTallies): object {
  const host = hostname()
  const pipelines = Object.fromEntries(
    Array.from(steps.pipelines, ([name, pipeline]) => [name, pipelineStats(pipeline, steps.current(name))]),
  )
  const ingest = { total: figures(steps.total, steps.current()), pipelines }
  return {
    _nodes: { total: 1, successful: 1, failed: 0 },
    cluster_name: 'lazaret',
    nodes: { [`${host}-${process.pid}`]: { timestamp: Date.now(), name: host, host, roles: ['ingest'], ingest } },
  }
}
