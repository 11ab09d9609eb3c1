import { once } from 'node:events'
import { get as httpGet, type IncomingMessage } from 'node:http'
import { get as httpsGet } from 'node:https'
import { readText } from '../../documents/text-file.js'
import { Failure, invalid, quoted } from '../../record/failure.js'
import { parseJson } from '../../record/json-reader.js'
import { isFields } from '../../record/value.js'
import { AuthError, codeOf, messageOf } from '../../support/errors.js'
import type { RegistryOptions } from './options.js'
import { compileAvro, type Decode } from './schema.js'

interface Entry {
  schema: string
  schemaType?: string
  references?: { subject: string; version: number }[]
}

const MAX_RESPONSE_BYTES = 16 * 2 ** 20
/** No such subject, version or schema. Any other 404 is a wrong URL, which is no record's fault. */
const NOT_FOUND = new Set<unknown>([40_401, 40_402, 40_403])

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
    const entry = await this.entry(`/schemas/ids/${id}`, signal)
    if (entry === undefined) return unknownSchema(id)
    const unusable = (why: string): Failure => invalid('InvalidSchema', `schema [${id}] ${why}`)
    if ((entry.schemaType ?? 'AVRO') !== 'AVRO') return unusable(`is ${quoted(String(entry.schemaType))}, not Avro`)
    const references = new Map<string, string>()
    if (!(await this.gather(entry, references, new Set(), signal)))
      return unusable('refers to one that the registry lacks')
    try {
      return compileAvro(
        JSON.parse(entry.schema),
        [...references.values()].map((text) => JSON.parse(text)),
      )
    } catch (error) {
      return unusable(`is not valid: ${quoted(messageOf(error))}`)
    }
  }

  /** Adds the schemas that `entry` refers to, each after its own references. A subject defines its names once. */
  private async gather(
    entry: Entry,
    found: Map<string, string>,
    seen: Set<string>,
    signal: AbortSignal,
  ): Promise<boolean> {
    for (const { subject, version } of entry.references ?? []) {
      if (seen.has(subject)) continue
      seen.add(subject)
      const path = `/subjects/${encodeURIComponent(subject)}/versions/${Number(version)}?deleted=true`
      const reference = await this.entry(path, signal)
      if (reference === undefined || !(await this.gather(reference, found, seen, signal))) return false
      found.set(subject, reference.schema)
    }
    return true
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
    throw new Error(
      status >= 429 ? `it answered ${status}` : `it answered ${status}, and not as a registry does; check its url`,
    )
  }

  /** Whether this account may read any schema. After a restart, the bad record is the first to be read. */
  private async isAdmitted(signal: AbortSignal): Promise<boolean> {
    if (this.hasBeenAdmitted) return true
    const { status, text } = await this.get('/subjects', signal)
    if (status >= 429) throw new Error(`it answered ${status}`)
    const subjects = parseJson(text)
    this.hasBeenAdmitted ||= status === 200 && Array.isArray(subjects) && subjects.length > 0
    return this.hasBeenAdmitted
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
        if (text.length > MAX_RESPONSE_BYTES) throw new Error('its answer is too large for a schema')
      }
      return { status: response.statusCode!, text }
    } catch (error) {
      throw new Error(messageOf(error) || codeOf(error))
    } finally {
      clearTimeout(timer)
    }
  }
}
