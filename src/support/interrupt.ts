import { type Context, createContext, Script } from 'node:vm'
import { codeOf } from './errors.js'
import { lazy } from './lazy.js'

const sandbox = lazy((): { script: Script; context: Context } => ({
  script: new Script('task()'),
  context: createContext({ task: undefined }),
}))

/**
 * Runs `task`, and returns `false` if it had to be stopped after `millis`. It can be stopped anywhere, inside a regex
 * too, and its `finally` blocks do not run. A call starts a thread, so give it milliseconds of work.
 */
export function finishesWithin(millis: number, task: () => void): boolean {
  const { script, context } = sandbox()
  context.task = task
  try {
    script.runInContext(context, { timeout: Math.ceil(millis) })
    return true
  } catch (error) {
    if (codeOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return false
    throw error
  } finally {
    context.task = undefined
  }
}
