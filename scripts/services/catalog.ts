import { elasticsearch } from './elasticsearch.js'
import { kafka } from './kafka.js'
import { opensearch } from './opensearch.js'
import { postgres } from './postgres.js'
import type { Server } from './server.js'

/** The servers that the service tests share. */
export const DEFAULT_SERVERS: readonly Server[] = [opensearch, kafka, postgres]

export const ALL_SERVERS: readonly Server[] = [...DEFAULT_SERVERS, elasticsearch]
