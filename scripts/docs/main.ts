import { writeFileSync } from 'node:fs'
import { packagePath } from '../../src/support/package.js'
import { GENERATED } from './generated.js'

for (const [path, generate] of Object.entries(GENERATED)) writeFileSync(packagePath(path), generate())
