import { fileURLToPath } from 'node:url'

/** A path inside the installed package. This file and each built one lie two folders below its root. */
export function packagePath(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url))
}
