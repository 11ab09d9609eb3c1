import { type Failure, invalid } from './failure.js'

/** Far beyond any index mapping, whose own limit is 20, and far short of the call stack. */
export const MAX_DEPTH = 256

export function tooDeep(): Failure {
  return invalid('TooDeep', `nested deeper than the limit of ${MAX_DEPTH} levels`)
}
