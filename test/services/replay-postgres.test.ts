import { newDatabase } from '../support/recovery.js'
import { replaySuite } from '../support/replay-suite.js'

replaySuite(async () => ({ url: await newDatabase() }))
