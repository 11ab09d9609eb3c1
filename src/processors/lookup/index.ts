import type { Processor } from '../../pipeline/processor.js'
import { communityIdProcessor } from './community-id.js'
import { enrichProcessor } from './enrich.js'
import { fingerprintProcessor } from './fingerprint.js'
import { geoipProcessor, ipLocationProcessor } from './geoip.js'
import { networkDirectionProcessor } from './network-direction.js'
import { registeredDomainProcessor } from './registered-domain.js'
import { userAgentProcessor } from './user-agent.js'

export const lookupProcessors: readonly Processor[] = [
  communityIdProcessor,
  enrichProcessor,
  fingerprintProcessor,
  geoipProcessor,
  ipLocationProcessor,
  networkDirectionProcessor,
  registeredDomainProcessor,
  userAgentProcessor,
]
