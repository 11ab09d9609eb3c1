import { newDatabase } from '../support/recovery.js'
import { storeSuite } from '../support/store-suite.js'

storeSuite(async () => ({ recovery: { url: await newDatabase() } }))
