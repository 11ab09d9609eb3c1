import { readdirSync, statSync } from 'node:fs'
import { join, parse } from 'node:path'
import { SourceDocument } from '../documents/document.js'
import { displayPath, unreadable } from '../documents/text-file.js'
import { type CompiledPipeline, compilePipeline, NamedPipelineError } from '../pipeline/compile.js'
import type { Resources } from '../pipeline/processor.js'
import { catalog } from '../processors/catalog.js'
import { isFields, type Value } from '../record/value.js'
import { type KeyPath, UsageError } from '../support/errors.js'

/** A pipeline definition, and its place in a file. */
export interface PipelineFile {
  readonly name: string
  readonly definition: Value
  readonly document: SourceDocument
  readonly prefix: KeyPath
}

/** The output of `GET _ingest/pipeline` maps names to definitions. */
function isSavedListing(value: Value): boolean {
  if (!isFields(value) || Array.isArray(value.processors)) return false
  const definitions = Object.values(value)
  return definitions.length > 0 && definitions.every((definition) => isFields(definition) && 'processors' in definition)
}

function pipelinesIn(path: string): PipelineFile[] {
  const document = SourceDocument.read(path)
  const { value } = document
  if (!isSavedListing(value)) return [{ name: parse(path).name, definition: value, document, prefix: [] }]
  return Object.entries(value as Record<string, Value>).map(([name, definition]) => ({
    name,
    definition,
    document,
    prefix: [name],
  }))
}

export function readPipeline(path: string): PipelineFile {
  const [only, ...others] = pipelinesIn(path)
  if (others.length === 0) return only!
  throw new UsageError(
    `${displayPath(path)}: this file holds several pipelines; give it as pipelines, and call one from a pipeline of your own`,
  )
}

function definitionFiles(path: string): string[] {
  try {
    if (!statSync(path).isDirectory()) return [path]
    const names = readdirSync(path).filter((name) => /^[^.].*\.(json|ya?ml)$/i.test(name))
    return names.sort().map((name) => join(path, name))
  } catch (error) {
    throw unreadable(path, error)
  }
}

/** Named pipelines from a folder of definitions, or from one file. */
export class PipelineLibrary {
  readonly files = new Map<string, PipelineFile>()
  /** For `Resources.pipelines`. */
  readonly definitions = new Map<string, Value>()

  constructor(path?: string) {
    if (path === undefined) return
    for (const file of definitionFiles(path).flatMap(pipelinesIn)) {
      const twin = this.files.get(file.name)
      if (twin !== undefined) {
        throw new UsageError(
          `${displayPath(file.document.path)}: pipeline "${file.name}" is also in ${displayPath(twin.document.path)}; remove one`,
        )
      }
      this.files.set(file.name, file)
      this.definitions.set(file.name, file.definition)
    }
  }

  /** Compiles a pipeline that may call the ones here. A mistake in any of them names its file and line. */
  compile({ name, definition, document, prefix }: PipelineFile, resources: Resources): CompiledPipeline {
    try {
      return document.locate(
        () => compilePipeline(name, definition, catalog, { ...resources, pipelines: this.definitions }),
        prefix,
      )
    } catch (error) {
      if (!(error instanceof NamedPipelineError)) throw error
      const called = this.files.get(error.pipeline)!
      throw called.document.explain(error.mistake, called.prefix)
    }
  }
}
