import { replaySuite } from '../support/replay-suite.js'

replaySuite(async () => ({}))
