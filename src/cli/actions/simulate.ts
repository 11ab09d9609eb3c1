import { type Cluster, connect } from '../../cluster/client.js'
import { clusterOptions } from '../../cluster/options.js'
import { type PipelineFile, PipelineLibrary, readPipeline } from '../../config/pipeline-files.js'
import type { Config } from '../../config/schema.js'
import { SourceDocument } from '../../documents/document.js'
import type { Resources } from '../../pipeline/processor.js'
import { jsonText } from '../../record/json-writer.js'
import { type Fields, isFields, type Value } from '../../record/value.js'
import { type Comparison, compare } from '../../simulate/compare.js'
import { refusal } from '../../simulate/errors.js'
import { REQUEST_PIPELINE, type SimulateOptions, simulate } from '../../simulate/simulate.js'
import { ConfigError, UsageError } from '../../support/errors.js'
import { resourcesOf } from '../../topology/processing.js'
import type { SimulateFlags } from '../commands/simulate.js'
import { configOf, hasConfig } from '../context.js'
import { cliLogger } from '../logger.js'
import { printable, printLine } from '../terminal.js'

type Answer<T> = (body: Value, resources: Resources, options: SimulateOptions) => Promise<T>

/** A request can stand alone, so a config that merely lies here must not stop it, as one with an unset password would. */
function optionalConfig(flags: SimulateFlags): Config | undefined {
  try {
    return hasConfig(flags) ? configOf(flags).config : undefined
  } catch (error) {
    if (flags.config !== undefined || !(error instanceof UsageError)) throw error
    cliLogger().warn({}, `going on without the config: ${error.message}`)
    return undefined
  }
}

/** Runs request files with the config's pipelines and tables. A mistake names its file and line. */
class Requests {
  private readonly library: PipelineLibrary
  private readonly resources: Resources

  constructor(
    private readonly flags: SimulateFlags,
    private readonly config: Config | undefined,
  ) {
    this.library = new PipelineLibrary(flags.pipelines ?? config?.pipelines)
    this.resources = config === undefined ? { log: cliLogger() } : resourcesOf(config, cliLogger())
  }

  async run<T>(document: SourceDocument, answer: Answer<T>): Promise<T> {
    const { body, file } = this.complete(document)
    try {
      return await answer(body, this.resources, {
        verbose: this.flags.verbose,
        budgetMillis: this.config?.budget,
        compile: file && (() => this.library.compile(file, this.resources)),
      })
    } catch (error) {
      throw error instanceof ConfigError ? document.explain(error) : error
    }
  }

  /** A request with no pipeline runs as `run` would: on the config's pipeline, and bound for the sink's index. */
  private complete(document: SourceDocument): { body: Value; file?: PipelineFile } {
    const body = document.value
    if (!isFields(body) || !Array.isArray(body.docs)) return { body }
    const definition = body.pipeline
    if (definition !== undefined)
      return { body, file: { name: REQUEST_PIPELINE, definition, document, prefix: ['pipeline'] } }
    if (this.config?.pipeline === undefined) return { body }
    const file = readPipeline(this.config.pipeline)
    const _index = 'index' in this.config.sink ? this.config.sink.index : undefined
    const docs = body.docs.map((doc) => (isFields(doc) && _index !== undefined ? { _index, ...doc } : doc))
    return { body: { pipeline: file.definition, docs }, file }
  }
}

/** A refused request is an answer, as it is from the engines. A file that cannot be read is bad usage as well. */
async function printResponses(files: readonly string[], requests: Requests): Promise<void> {
  for (const file of files) {
    let document: SourceDocument | undefined
    let response: Fields
    try {
      document = SourceDocument.read(file)
      response = await requests.run(document, simulate)
    } catch (error) {
      response = refusal(error)
      if (document === undefined) process.exitCode = 2
    }
    if (!(await printLine(printable(String(jsonText(response)))))) return
  }
}

/** The sink's credentials go only to the sink's own nodes. */
function clusterAt(url: string, config: Config | undefined): Cluster {
  const given = clusterOptions.safeParse({ url })
  if (!given.success) throw new UsageError('--compare takes a URL, such as http://127.0.0.1:9200')
  const sink = config?.sink.type === 'elasticsearch' || config?.sink.type === 'opensearch' ? config.sink : undefined
  const node = sink?.url?.find((own) => new URL(own).origin === new URL(url).origin)
  return connect(sink === undefined || node === undefined ? given.data : { ...sink, url: [url] })
}

function reportLines(file: string, { documents, differences }: Comparison): string[] {
  const shown = (value: Value | undefined): string => (value === undefined ? 'nothing' : String(jsonText(value)))
  const lines = differences.flatMap(({ doc, path, cluster, lazaret }) => [
    `${file}: ${doc === undefined ? 'the pipeline' : `docs.${doc}${path && `.${path}`}`}`,
    `  cluster: ${shown(cluster)}`,
    `  lazaret: ${shown(lazaret)}`,
  ])
  const differing = new Set(differences.map(({ doc }) => doc))
  return [
    ...lines,
    `${file}: ${differing.has(undefined) ? 0 : documents - differing.size} of ${documents} documents agree`,
  ]
}

async function printComparisons(
  files: readonly string[],
  requests: Requests,
  cluster: Cluster,
  json: boolean,
): Promise<void> {
  for (const file of files) {
    const comparison = await requests.run(SourceDocument.read(file), (...request) => compare(cluster, ...request))
    if (comparison.differences.length > 0) process.exitCode = 1
    const lines = json ? [String(jsonText({ file, ...comparison }))] : reportLines(file, comparison)
    if (!(await printLine(lines.map(printable).join('\n')))) return
  }
}

export async function simulateFiles(files: string[], flags: SimulateFlags): Promise<void> {
  const config = optionalConfig(flags)
  const requests = new Requests(flags, config)
  if (flags.compare === undefined) return printResponses(files, requests)
  const cluster = clusterAt(flags.compare, config)
  await printComparisons(files, requests, cluster, flags.json === true).finally(() => cluster.close())
}
