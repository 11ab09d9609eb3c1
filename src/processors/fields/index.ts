import type { Processor } from '../../pipeline/processor.js'
import { appendProcessor } from './append.js'
import { convertProcessor } from './convert.js'
import { copyProcessor } from './copy.js'
import { dotExpanderProcessor } from './dot-expander.js'
import { dropProcessor } from './drop.js'
import { failProcessor } from './fail.js'
import { foreachProcessor } from './foreach.js'
import { pipelineProcessor } from './pipeline.js'
import { removeProcessor } from './remove.js'
import { removeByPatternProcessor } from './remove-by-pattern.js'
import { renameProcessor } from './rename.js'
import { rerouteProcessor } from './reroute.js'
import { setProcessor } from './set.js'
import { sortProcessor } from './sort.js'
import { terminateProcessor } from './terminate.js'

export const fieldProcessors: readonly Processor[] = [
  appendProcessor,
  convertProcessor,
  copyProcessor,
  dotExpanderProcessor,
  dropProcessor,
  failProcessor,
  foreachProcessor,
  pipelineProcessor,
  removeByPatternProcessor,
  removeProcessor,
  renameProcessor,
  rerouteProcessor,
  setProcessor,
  sortProcessor,
  terminateProcessor,
]
