import { storeSuite } from '../support/store-suite.js'

storeSuite(async () => ({}))
