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

interface StageModule {
  default?: StageFunction
  healthy?: UserCode['healthy']
}

async function importStage(path: string, key: KeyPath): Promise<Pick<UserCode, 'run' | 'healthy'>> {
  const shown = displayPath(path)
  if (!existsSync(path)) throw new ConfigError(`there is no file ${shown}; check the path`, key)
  const { default: run, healthy }: StageModule = await import(pathToFileURL(path).href).catch((error: unknown) => {
    throw new ConfigError(`cannot load ${shown}: ${messageOf(error).split('\n')[0]}`, key)
  })
  if (typeof run === 'function') return { run, healthy }
  throw new ConfigError(`${shown} exports no stage; add export default (doc, context) => { … }`, key)
}

/**
 * Node ends the process at a promise that nobody awaits. A record that makes a stage leave one behind would end it again
 * after each restart. The message may quote that record, so only the kind of error is logged.
 */
function outliveStrayRejections(log: Logger): void {
  if (process.listenerCount('unhandledRejection') > 0) return
  process.on('unhandledRejection', (reason) => {
    const error = reason instanceof Error ? reason.name : typeof reason
    log.error({ error }, 'a promise failed with nothing awaiting it; await each promise in your stages')
  })
}

export async function loadCustomStages(
  stages: readonly z.output<typeof customStageOptions>[],
  log: Logger = defaultLogger,
): Promise<Transform[]> {
  const loaded: Transform[] = []
  for (const [i, { module, name = parse(module).name, ...options }] of stages.entries()) {
    const code = await importStage(module, ['stages', i, 'module'])
    loaded.push(under(['stages', i], () => customStage({ name, ...code, ...options })))
  }
  outliveStrayRejections(log)
  return loaded
}
