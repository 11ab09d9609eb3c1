import { SourceDocument } from '../../config/document.js'
import { PipelineLibrary } from '../../config/pipeline-files.js'
import { jsonText } from '../../record/json-writer.js'
import type { Fields } from '../../record/value.js'
import { simulate } from '../../simulate/simulate.js'
import type { SimulateFlags } from '../commands/simulate.js'
import { printLine } from '../context.js'

export async function simulateFiles(files: string[], flags: SimulateFlags): Promise<void> {
  const pipelines = new PipelineLibrary(flags.pipelines).definitions
  for (const file of files) {
    const response = await simulate(SourceDocument.read(file).value as Fields, { pipelines }).catch((error: Error) => ({
      error: { reason: error.message },
    }))
    await printLine(String(jsonText(response)))
  }
}
