import { lazy } from '../../../support/lazy.js'
import type { Definitions } from '../expand.js'
import { aws } from './aws.js'
import { cisco } from './cisco.js'
import { core } from './core.js'
import { databases } from './databases.js'
import { firewalls } from './firewalls.js'
import { haproxy } from './haproxy.js'
import { java } from './java.js'
import { nagios } from './nagios.js'
import { ruby } from './ruby.js'
import { services } from './services.js'
import { syslog } from './syslog.js'
import { web } from './web.js'

const FAMILIES = [core, syslog, web, java, databases, haproxy, aws, cisco, firewalls, ruby, services, nagios]

function edition(ecs: boolean): Definitions {
  const definitions = new Map<string, string>()
  for (const [name, given] of FAMILIES.flatMap((family) => Object.entries(family))) {
    const definition = typeof given === 'string' ? given : given[ecs ? 'ecs' : 'legacy']
    if (definition === undefined) continue
    definitions.set(
      name,
      definition.replace(/(?<=%\{\w+):([^|}]*)\|([^}]*)/g, (_, legacyField: string, ecsField: string) => {
        const field = ecs ? ecsField : legacyField
        return field === '' ? '' : `:${field}`
      }),
    )
  }
  return definitions
}

const legacyPatterns = lazy(() => edition(false))
const ecsPatterns = lazy(() => edition(true))

/** The patterns that every expression can refer to. Where one engine's takes more lines than the other's, so does ours. */
export function standardPatterns(ecs: boolean): Definitions {
  return ecs ? ecsPatterns() : legacyPatterns()
}
