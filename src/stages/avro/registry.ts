import { once } from 'node:events'
import { get as httpGet, type IncomingMessage } from 'node:http'
import { get as httpsGet } from 'node:https'
import { setTimeout as sleep } from 'node:timers/promises'
import { readText } from '../../documents/text-file.js'
import { Failure, invalid, quoted } from '../../record/failure.js'
import { parseJson } from '../../record/json-reader.js'
import { isFields } from '../../record/value.js'
import { AuthError, codeOf, messageOf } from '../../support/errors.js'
import type { RegistryOptions } from './options.js'
import { compileAvro, type Decode } from './schema.js'

interface Entry {
  id?: number
  schema: string
  schemaType?: string
  references?: { name: string; subject: string; version: number }[]
}

const MAX_RESPONSE_BYTES = 16 * 2 ** 20
/** No such subject, version or schema. Any other 404 is a wrong URL, which is no record's fault. */
const NOT_FOUND = new Set<unknown>([40_401, 40_402, 40_403])
/** These speak of the registry or its proxy as a whole, whatever was asked. */
const OVERLOADED = new Set([429, 502, 503, 504])
/** In a row, so that a load balancer with one bad node gets to another. */
const RETRY_MILLIS = [100, 200, 400, 800]
const SAMPLED_SUBJECTS = 5

/** An answer that can be about one schema, or about all of them. */
class WrongAnswer extends Error {}

function versionPath(subject: string, version: number | 'latest'): string {
  return `/subjects/${encodeURIComponent(subject)}/versions/${version}`
}

export function unknownSchema(id: number): Failure {
  return invalid('UnknownSchema', `the registry has no schema with id [${id}]`)
}

/** A client of Confluent's Schema Registry API. */
export class Registry {
  private readonly base: string
  private readonly ca: string | undefined
  private readonly headers: Record<string, string> = {
    accept: 'application/vnd.schemaregistry.v1+json, application/json',
  }
  private hasBeenAdmitted = false
  private lastServed: number | undefined

  constructor(private readonly options: RegistryOptions) {
    const { url, username, password = '', token, ca } = options
    this.base = url.replace(/\/+$/, '')
    this.ca = ca === undefined ? undefined : readText(ca)
    if (token !== undefined) this.headers.authorization = `Bearer ${token}`
    else if (username !== undefined)
      this.headers.authorization = `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`
  }

  /** A `Failure` is the fault of the records that carry this id. A throw is an outage, or an `AuthError`. */
  async fetch(id: number, signal: AbortSignal): Promise<Decode | Failure> {
    for (let failures = 0; ; failures++) {
      try {
        return await this.compile(id, signal)
      } catch (error) {
        if (!(error instanceof WrongAnswer)) throw error
        const isLast = failures === RETRY_MILLIS.length
        if ((failures === 0 || isLast) && !(await this.servesAnother(id, signal))) throw error
        if (isLast)
          return invalid('SchemaUnavailable', `the registry serves other schemas, but for [${id}] ${error.message}`)
        await sleep(RETRY_MILLIS[failures], undefined, { signal })
      }
    }
  }

  private async compile(id: number, signal: AbortSignal): Promise<Decode | Failure> {
    const entry = await this.entry(`/schemas/ids/${id}`, signal)
    if (entry === undefined) return unknownSchema(id)
    const unusable = (why: string): Failure => invalid('InvalidSchema', `schema [${id}] ${why}`)
    if ((entry.schemaType ?? 'AVRO') !== 'AVRO') return unusable(`is ${quoted(String(entry.schemaType))}, not Avro`)
    const references = new Set<string>()
    if (!(await this.gather(entry, references, new Set(), signal)))
      return unusable('refers to one that the registry lacks')
    this.lastServed = id
    try {
      return compileAvro(
        JSON.parse(entry.schema),
        [...references].map((text) => JSON.parse(text)),
      )
    } catch (error) {
      return unusable(`is not valid: ${quoted(messageOf(error))}`)
    }
  }

  /** Adds the schemas that `entry` refers to, each after its own references. The first reference to a name counts. */
  private async gather(entry: Entry, found: Set<string>, names: Set<string>, signal: AbortSignal): Promise<boolean> {
    for (const { name, subject, version } of entry.references ?? []) {
      if (names.has(name)) continue
      names.add(name)
      const reference = await this.entry(`${versionPath(subject, Number(version))}?deleted=true`, signal)
      if (reference === undefined || !(await this.gather(reference, found, names, signal))) return false
      found.add(reference.schema)
    }
    return true
  }

  /** After a restart the bad record is the first to be read, so the other schema may have to be found by its subject. */
  private async servesAnother(id: number, signal: AbortSignal): Promise<boolean> {
    const tryEntry = (path: string): Promise<Entry | undefined> => this.entry(path, signal).catch(() => undefined)
    const isServed = async (other: number | undefined): Promise<boolean> =>
      other !== undefined && other !== id && (await tryEntry(`/schemas/ids/${Number(other)}`)) !== undefined
    if (await isServed(this.lastServed)) return true
    for (const subject of (await this.subjects(signal)).slice(0, SAMPLED_SUBJECTS))
      if (await isServed((await tryEntry(versionPath(subject, 'latest')))?.id)) return true
    return false
  }

  private async entry(path: string, signal: AbortSignal): Promise<Entry | undefined> {
    const { status, text } = await this.get(path, signal)
    const parsed = parseJson(text)
    const body = parsed instanceof Failure || !isFields(parsed) ? {} : parsed
    if (status === 200 && typeof body.schema === 'string') {
      this.hasBeenAdmitted = true
      return body as unknown as Entry
    }
    if (status === 404 && NOT_FOUND.has(body.error_code)) return undefined
    // A registry with access rules answers an id that does not exist like this, and a record must not stop the run.
    if (status === 403 && body.error_code === 40_301 && (await this.isAdmitted(signal))) return undefined
    if (status === 401 || status === 403)
      throw new AuthError(`the schema registry refused our credentials (${status}); check source.avro.registry`)
    if (OVERLOADED.has(status)) throw new Error(`it answered ${status}`)
    const advice = status < 500 && body.error_code === undefined ? ', and not as a registry does; check its url' : ''
    throw new WrongAnswer(`it answered ${status}${advice}`)
  }

  /** Whether this account may read any schema. After a restart, the bad record is the first to be read. */
  private async isAdmitted(signal: AbortSignal): Promise<boolean> {
    if (!this.hasBeenAdmitted && (await this.subjects(signal)).length > 0) this.hasBeenAdmitted = true
    return this.hasBeenAdmitted
  }

  /** Those that this account may see. */
  private async subjects(signal: AbortSignal): Promise<string[]> {
    const { status, text } = await this.get('/subjects', signal)
    if (status >= 429) throw new Error(`it answered ${status}`)
    const subjects = parseJson(text)
    return status === 200 && Array.isArray(subjects) ? subjects.map(String) : []
  }

  private async get(path: string, stopping: AbortSignal): Promise<{ status: number; text: string }> {
    const { ca, headers, base } = this
    const request = (base.startsWith('https') ? httpsGet : httpGet)(base + path, { ca, headers, signal: stopping })
    const timer = setTimeout(() => request.destroy(new Error('it did not answer in time')), this.options.timeout)
    // An error after the response has begun reaches the loop below.
    request.on('error', () => {})
    try {
      const [response] = (await once(request, 'response')) as [IncomingMessage]
      let text = ''
      for await (const chunk of response.setEncoding('utf8')) {
        text += chunk
        if (text.length > MAX_RESPONSE_BYTES) throw new WrongAnswer('its answer is too large for a schema')
      }
      return { status: response.statusCode!, text }
    } catch (error) {
      // A name with several addresses fails with a code and no message.
      throw messageOf(error) === '' ? new Error(codeOf(error)) : error
    } finally {
      clearTimeout(timer)
    }
  }
}
