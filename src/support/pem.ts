import { readFileSync } from 'node:fs'
import { ConfigError, codeOf, type KeyPath } from './errors.js'

/** Reads the certificate or key that the option at `option` names. */
export function readPem(path: string, option: KeyPath): Buffer {
  try {
    return readFileSync(path)
  } catch (error) {
    throw new ConfigError(`cannot read ${path} (${codeOf(error)}); give the path of a PEM file`, option)
  }
}
