import { ConfigError } from '../../../support/errors.js'

/** A script's text, which turns an offset into a message that a user can follow. */
export class Source {
  constructor(readonly text: string) {}

  mistake(at: number, problem: string): ConfigError {
    const lines = this.text.slice(0, at).split(/\r\n?|\n/)
    return new ConfigError(`script line ${lines.length}, column ${lines.at(-1)!.length + 1}: ${problem}`)
  }
}
