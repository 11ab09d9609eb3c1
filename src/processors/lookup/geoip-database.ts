import { readFileSync, statSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { basename, resolve } from 'node:path'
import type { Reader, Response } from 'maxmind'
import { fileVersion, keepFresh } from '../../enrich/refresh.js'
import { sharedWhileUsed } from '../../enrich/shared-while-used.js'
import type { ProcessorContext } from '../../pipeline/processor.js'
import type { Fields } from '../../record/value.js'
import { ConfigError, codeOf, messageOf } from '../../support/errors.js'
import { type Address, addressText } from '../../support/ip-address.js'
import { lazyPackage } from '../../support/lazy.js'
import { defaultLogger, type Logger } from '../../support/log.js'
import type { GeoipOptions } from './geoip-options.js'
import type { Found } from './geoip-properties.js'

const maxmind = lazyPackage<typeof import('maxmind')>('maxmind')
const lruCache = lazyPackage<typeof import('lru-cache')>('lru-cache')

const CHECK_EVERY_MILLIS = 60_000

function readerOf(bytes: Buffer): Reader<Response> {
  return new (maxmind().Reader)(bytes, { cache: new (lruCache().LRUCache)({ max: 10_000 }) })
}

/** A MaxMind file in memory. It is read again when the file is replaced. */
class GeoDatabase {
  readonly type: string
  readonly close: () => void
  private reader: Reader<Response>

  constructor(path: string, log: Logger) {
    let version = fileVersion(statSync(path))
    this.reader = readerOf(readFileSync(path))
    this.type = this.reader.metadata.databaseType
    this.close = keepFresh(CHECK_EVERY_MILLIS, log, { database: path }, async () => {
      const latest = fileVersion(statSync(path))
      if (latest === version) return
      const reader = readerOf(await readFile(path))
      if (reader.metadata.databaseType !== this.type) throw new Error(`it is no longer a ${this.type} database`)
      this.reader = reader
      version = latest
    })
  }

  find(address: Address): Found | undefined {
    if (typeof address === 'bigint' && this.reader.metadata.ipVersion === 4) return undefined
    const [entry, prefixLength] = this.reader.getWithPrefixLength(addressText(address))
    return entry === null ? undefined : { entry: entry as Fields, address, prefixLength }
  }
}

const databases = sharedWhileUsed<string, GeoDatabase>()

export function openDatabase(file: string, context: ProcessorContext): GeoDatabase {
  const { geoip, log = defaultLogger } = context.resources
  // A `_simulate` request can name the file, and must not reach outside the folder.
  if (basename(file) !== file) throw new ConfigError('give only the name of a file in geoip.directory, with no folder')
  const directory = (geoip as GeoipOptions | undefined)?.directory
  if (directory === undefined) {
    throw new ConfigError(
      `no folder of MaxMind databases is set; add "geoip: { directory: … }" to the config, and put ${file} there`,
    )
  }
  const path = resolve(directory, file)
  try {
    return databases(path, () => new GeoDatabase(path, log), context)
  } catch (error) {
    const problem = codeOf(error) === 'ENOENT' ? 'does not exist' : `is not a readable database (${messageOf(error)})`
    throw new ConfigError(`${path} ${problem}; download it from MaxMind, or name another file`, ['database_file'])
  }
}
