import { existsSync } from 'node:fs'
import { parse } from 'node:path'
import type { Transform } from 'node:stream'
import { pathToFileURL } from 'node:url'
import type { z } from 'zod'
import { displayPath } from '../../documents/text-file.js'
import { ConfigError, type KeyPath, messageOf, under } from '../../support/errors.js'
import { defaultLogger, type Logger } from '../../support/log.js'
import type { StageFunction } from './call.js'
import type { customStageOptions } from './options.js'
import type { UserCode } from './scheduler.js'
import { customStage } from './stage.js'
import { ANY_STAGE, outliveStrays, runAs } from './strays.js'

interface StageModule {
  default?: StageFunction
  healthy?: UserCode['healthy']
}

async function importStage(path: string, key: KeyPath): Promise<Pick<UserCode, 'run' | 'healthy'>> {
  const shown = displayPath(path)
  if (!existsSync(path)) throw new ConfigError(`there is no file ${shown}; check the path`, key)
  const loading: Promise<StageModule> = runAs(ANY_STAGE, () => import(pathToFileURL(path).href))
  const { default: run, healthy } = await loading.catch((error: unknown) => {
    throw new ConfigError(`cannot load ${shown}: ${messageOf(error).split('\n')[0]}`, key)
  })
  if (typeof run === 'function') return { run, healthy }
  throw new ConfigError(`${shown} exports no stage; add export default (doc, context) => { … }`, key)
}

export async function loadCustomStages(
  stages: readonly z.output<typeof customStageOptions>[],
  log: Logger = defaultLogger,
): Promise<Transform[]> {
  outliveStrays(log)
  const loaded: Transform[] = []
  for (const [i, { module, name = parse(module).name, ...options }] of stages.entries()) {
    const code = await importStage(module, ['stages', i, 'module'])
    loaded.push(under(['stages', i], () => customStage({ name, ...code, ...options })))
  }
  return loaded
}
