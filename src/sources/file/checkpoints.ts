import { createHash } from 'node:crypto'
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises'
import { hostname } from 'node:os'
import { join } from 'node:path'
import { z } from 'zod'
import { syncFolder, writeError } from '../../support/append-file.js'
import { codeOf, FatalError } from '../../support/errors.js'
import { lockFolder } from '../../support/folder-lock.js'
import { tokenFrom } from './frame.js'

const FORMAT_VERSION = 1
/** How long the checkpoint of a file that no run has seen is kept. */
const FORGET_AFTER_MILLIS = 90 * 86_400_000
/** Files that share a long header would otherwise each be compared with all the others. */
const MAX_ALIKE = 32

const position = z.object({ offset: z.number(), line: z.number() })

const checkpoint = z.object({
  /** The name that the patterns matched. It stays when the file is rotated out of their reach. */
  path: z.string(),
  identity: z.string(),
  token: z.string(),
  position,
  /** Where the last record starts, if the file ended before its line did. */
  cutShortAt: position.optional(),
  fingerprint: z.object({ length: z.number(), lead: z.string().optional(), head: z.string(), tail: z.string() }),
  /** The file's stamp, once all of it has settled. */
  finishedAt: z.string().optional(),
  seenAt: z.number(),
})

export type Checkpoint = z.output<typeof checkpoint>

const checkpointFile = z.object({ version: z.literal(FORMAT_VERSION), host: z.string(), files: z.array(checkpoint) })

/** The settled position in each file, in `data_dir/checkpoints.json`. One process holds it at a time. */
export class Checkpoints {
  private readonly byToken = new Map<string, Checkpoint>()
  private readonly byIdentity = new Map<string, Checkpoint>()
  private readonly tokensByLead = new Map<string, Set<string>>()
  private isDirty = true

  private constructor(
    private readonly folder: string,
    /** Kept with the checkpoints, because a container's host name changes with each start. */
    private readonly host: string,
    readonly unlock: () => void,
  ) {}

  static async open(folder: string): Promise<Checkpoints> {
    await mkdir(folder, { recursive: true, mode: 0o700 }).catch((error) => {
      throw writeError(folder, error)
    })
    const unlock = lockFolder(folder, 'checkpoints.lock')
    try {
      const saved = await readSaved(join(folder, 'checkpoints.json'))
      const checkpoints = new Checkpoints(folder, saved?.host ?? hostname(), unlock)
      for (const file of saved?.files ?? []) checkpoints.put(file)
      return checkpoints
    } catch (error) {
      unlock()
      throw error
    }
  }

  all(): IterableIterator<Checkpoint> {
    return this.byToken.values()
  }

  /** The newest content that this file has held. */
  of(identity: string): Checkpoint | undefined {
    return this.byIdentity.get(identity)
  }

  withToken(token: string): Checkpoint | undefined {
    return this.byToken.get(token)
  }

  /** Newest first. Content too short to have a lead is filed under its path. */
  alike(leadOrPath: string): Checkpoint[] {
    return [...(this.tokensByLead.get(leadOrPath) ?? [])].reverse().map((token) => this.byToken.get(token)!)
  }

  /** The same after a crash, and after `data_dir` is lost. Different for each content that the file has held. */
  nextToken(identity: string): string {
    let token = this.of(identity)?.token
    // The file's earlier content may have taken its token along to a rotated copy.
    do
      token = tokenFrom(
        createHash('sha256')
          .update(JSON.stringify([this.host, identity, token]))
          .digest(),
      )
    while (this.byToken.has(token))
    return token
  }

  put(file: Checkpoint): void {
    const earlier = this.byToken.get(file.token)
    if (earlier !== undefined && this.of(earlier.identity) === earlier) this.byIdentity.delete(earlier.identity)
    // Older content stays under its token without becoming the file's newest, as it may turn up in a rotated copy.
    if (earlier?.identity !== file.identity || !this.byIdentity.has(file.identity))
      this.byIdentity.set(file.identity, file)
    this.byToken.set(file.token, file)
    const { lead = file.path, length } = file.fingerprint
    if (lead !== file.path) this.tokensByLead.get(file.path)?.delete(file.token)
    if (length > 0) {
      const tokens = (this.tokensByLead.get(lead) ?? new Set<string>()).add(file.token)
      if (tokens.size > MAX_ALIKE) tokens.delete(tokens.values().next().value!)
      this.tokensByLead.set(lead, tokens)
    }
    this.isDirty = true
  }

  async save(): Promise<void> {
    if (!this.isDirty) return
    this.isDirty = false
    const path = join(this.folder, 'checkpoints.json')
    const isNewest = (file: Checkpoint): number => Number(this.of(file.identity) === file)
    const files = [...this.all()]
      .filter(({ seenAt }) => Date.now() - seenAt < FORGET_AFTER_MILLIS)
      .sort((a, b) => isNewest(a) - isNewest(b))
    try {
      await writeFile(`${path}.new`, JSON.stringify({ version: FORMAT_VERSION, host: this.host, files }), {
        mode: 0o600,
        flush: true,
      })
      await rename(`${path}.new`, path)
      await syncFolder(this.folder)
    } catch (error) {
      this.isDirty = true
      throw writeError(path, error)
    }
  }
}

async function readSaved(path: string): Promise<z.output<typeof checkpointFile> | undefined> {
  let saved: { version?: unknown } | undefined
  try {
    saved = JSON.parse(await readFile(path, 'utf8'))
    return checkpointFile.parse(saved)
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined
    if (codeOf(error) !== undefined) throw new FatalError(`cannot read ${path} (${codeOf(error)})`)
    if (Number(saved?.version) > FORMAT_VERSION)
      throw new FatalError(`${path} was written by a newer lazaret; upgrade this one`)
    throw new FatalError(`${path} is damaged; remove it to read each file from its start`)
  }
}
