import type { Processor } from '../../pipeline/processor.js'
import { convertProcessor } from './convert.js'
import { dissectProcessor } from './dissect.js'
import { dropProcessor } from './drop.js'
import { failProcessor } from './fail.js'
import { removeProcessor } from './remove.js'
import { renameProcessor } from './rename.js'
import { setProcessor } from './set.js'

export const fieldProcessors: readonly Processor[] = [
  convertProcessor,
  dissectProcessor,
  dropProcessor,
  failProcessor,
  removeProcessor,
  renameProcessor,
  setProcessor,
]
