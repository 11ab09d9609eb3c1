import { randomUUID } from 'node:crypto'
import { hostname } from 'node:os'
import type { AlertOptions } from '../../config/telemetry.js'
import type { Governance } from '../../governance/options.js'
import { ownerOf } from '../../governance/owners.js'
import { AuthError } from '../../support/errors.js'
import type { Logger } from '../../support/log.js'
import type { SloState } from './board.js'
import { Webhook } from './webhook.js'

interface Alert extends Partial<Omit<SloState, 'name' | 'breached'>> {
  event: 'slo_breached' | 'slo_recovered' | 'auth_stop'
  slo?: string
}

const LEVELS = { slo_breached: 'warn', slo_recovered: 'info', auth_stop: 'error' } as const

/** Chat services read `<…>` as a link or a mention. */
function chatText(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')
}

/** Tells the log, and the webhook if there is one. No caller waits for either. */
export class Alerts {
  readonly webhook: Webhook | undefined
  /** The main pipeline, whose owner answers where an alert blames no other. */
  pipeline: string | undefined

  constructor(
    private readonly config: Pick<Governance, 'owner'> & { alerts?: AlertOptions },
    private readonly log: Logger,
  ) {
    this.webhook = config.alerts && new Webhook(config.alerts, log)
  }

  readonly sloChanged = ({ name, breached, ...state }: SloState): void => {
    if (breached) this.raise({ event: 'slo_breached', slo: name, ...state }, `SLO ${name} is breached: ${state.reason}`)
    else this.raise({ event: 'slo_recovered', slo: name, ...state }, `SLO ${name} is met again`)
  }

  /** Pages the owner if `cause` is a refusal of our credentials, and gives waiting alerts a last chance to leave. */
  async close(cause?: unknown): Promise<void> {
    if (cause instanceof AuthError)
      this.raise({ event: 'auth_stop', reason: cause.message }, `stopped on AUTH: ${cause.message}`)
    await this.webhook?.close()
  }

  private raise(alert: Alert, message: string): void {
    const pipeline = alert.pipeline ?? this.pipeline
    const owner = alert.owner ?? ownerOf(this.config, { pipeline })
    const fields = { ...alert, pipeline, owner }
    this.log[LEVELS[alert.event]](fields, message)
    const host = hostname()
    const text = chatText(`lazaret on ${host}: ${message}${owner === undefined ? '' : ` (owner: ${owner})`}`)
    this.webhook?.send({ version: 1, id: randomUUID(), at: new Date().toISOString(), host, ...fields, text })
  }
}
