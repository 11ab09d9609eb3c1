import type { Cluster } from '../cluster/client.js'
import type { Resources } from '../pipeline/processor.js'
import { Failure } from '../record/failure.js'
import { childOf } from '../record/field.js'
import { parseJson } from '../record/json-reader.js'
import { jsonText } from '../record/json-writer.js'
import { type Fields, isFields, type Value } from '../record/value.js'
import { AuthError, ConfigError, LazaretError } from '../support/errors.js'
import { type Difference, responseDifferences } from './differences.js'
import { refusal } from './errors.js'
import { parseRequest } from './request.js'
import { type SimulateOptions, simulate } from './simulate.js'

export interface Comparison extends Fields {
  documents: number
  differences: Difference[]
}

async function askCluster(cluster: Cluster, request: Value): Promise<Fields> {
  const text = jsonText(request)
  if (text instanceof Failure) throw new ConfigError(`the request cannot be sent to a cluster: ${text.message}`)
  const { status, body } = await cluster.request({ method: 'POST', path: '/_ingest/pipeline/_simulate', body: text })
  if (status === 401 || status === 403)
    throw new AuthError(
      `${cluster.address} answered ${status}; give the credentials of a user who may simulate pipelines`,
    )
  const response = parseJson(body)
  if (!(response instanceof Failure) && isFields(response)) {
    if (status === 200 ? Array.isArray(response.docs) : status === 400 && isFields(response.error)) return response
  }
  throw new LazaretError(
    `${cluster.address} answered ${status} and no simulation; check the URL and the cluster's health`,
  )
}

function timestampOf(answer: Value): string | undefined {
  const timestamp = ['doc', '_ingest', 'timestamp'].reduce(childOf, answer)
  return typeof timestamp === 'string' ? timestamp : undefined
}

/** A response drops a fraction's last zeros, while a template shows its digits in threes. */
function asInTemplates(timestamp: string | undefined): string | undefined {
  return timestamp?.replace(/(?<=\.)\d+/, (digits) => digits.padEnd(Math.ceil(digits.length / 3) * 3, '0'))
}

/** Simulates a request on a cluster and here. Each document gets the cluster's time, so that clocks do not differ. */
export async function compare(
  cluster: Cluster,
  body: unknown,
  resources: Resources,
  options: SimulateOptions = {},
): Promise<Comparison> {
  const { docs } = parseRequest(body)
  const theirs = await askCluster(cluster, body as Value)
  const clocks = Array.isArray(theirs.docs) ? theirs.docs.map(timestampOf) : []
  const timestamps = clocks.map(asInTemplates)
  const ours = await simulate(body, resources, { ...options, verbose: false, timestamps }).catch(refusal)
  if (theirs.error !== undefined && ours.error !== undefined)
    throw new ConfigError(String(childOf(ours.error, 'reason')))
  const isClock = ({ doc = -1, ...found }: Difference): boolean =>
    found.cluster === clocks[doc] && found.lazaret === timestamps[doc]
  return { documents: docs.length, differences: responseDifferences(theirs, ours).filter((found) => !isClock(found)) }
}
