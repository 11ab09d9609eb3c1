import { isUtf8 } from 'node:buffer'
import { HttpError, JSON_TYPE, send } from '../../listener/http.js'
import type { Exchange } from '../../listener/listener.js'
import type { Resources } from '../../pipeline/processor.js'
import { Failure, quoted } from '../../record/failure.js'
import { parseJson } from '../../record/json-reader.js'
import { jsonText } from '../../record/json-writer.js'
import { type Fields, isFields, type Value } from '../../record/value.js'
import { LazaretError } from '../../support/errors.js'
import { tooBusy } from './errors.js'
import type { Intake } from './intake.js'

/** The named pipelines and the tables that they may use, as they are now. */
export type ResourceLoader = () => Resources

const MAX_SIMULATE_BYTES = 10 * 2 ** 20
/** They share a thread with the records. */
const MAX_SIMULATIONS = 4

function sendValue({ response }: Exchange, status: number, value: Value): void {
  const text = jsonText(value)
  if (text instanceof Failure) throw new HttpError(400, text.message)
  send(response, status, JSON_TYPE, text)
}

function requestOf(bytes: Buffer): Fields {
  if (!isUtf8(bytes)) throw new HttpError(400, 'the request body is not valid UTF-8')
  const body = parseJson(new TextDecoder().decode(bytes))
  if (body instanceof Failure) throw new HttpError(400, body.message)
  if (!isFields(body)) throw new HttpError(400, 'expected a JSON object with pipeline and docs')
  return body
}

function definitionOf({ pipelines }: Resources, name: string): Value {
  if (pipelines?.has(name)) return pipelines.get(name) as Value
  throw new HttpError(404, `pipeline ${quoted(name)} does not exist; add its file to lazaret's pipelines`)
}

/** The part of `_ingest/pipeline` that changes nothing. */
export class PipelineApi {
  private simulations = 0

  constructor(
    private readonly load: ResourceLoader,
    private readonly intake: Intake,
    private readonly budgetMillis: number | undefined,
  ) {}

  show(exchange: Exchange, name: string | undefined): void {
    const resources = this.resources()
    const shown = name === undefined ? (resources.pipelines ?? []) : [[name, definitionOf(resources, name)] as const]
    sendValue(exchange, 200, Object.fromEntries(shown) as Fields)
  }

  async simulate(exchange: Exchange, name: string | undefined): Promise<void> {
    const body = requestOf(await this.intake.read(exchange, MAX_SIMULATE_BYTES))
    const [{ simulate }, { refusal }] = await Promise.all([
      import('../../simulate/simulate.js'),
      import('../../simulate/errors.js'),
    ])
    const resources = this.resources()
    if (name !== undefined) body.pipeline = definitionOf(resources, name)
    if (this.simulations >= MAX_SIMULATIONS) throw tooBusy()
    const verbose = (exchange.query.get('verbose') ?? 'false') !== 'false'
    this.simulations++
    try {
      const answer = await simulate(body, resources, { verbose, budgetMillis: this.budgetMillis }).catch(refusal)
      sendValue(exchange, answer.error === undefined ? 200 : 400, answer)
    } finally {
      this.simulations--
    }
  }

  private resources(): Resources {
    try {
      return this.load()
    } catch (error) {
      throw error instanceof LazaretError ? new HttpError(500, error.message) : error
    }
  }
}
