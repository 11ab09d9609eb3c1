import type { Transform, Writable } from 'node:stream'
import { Source as FlowSource } from '../flow/source.js'
import { ConfigError } from '../support/errors.js'
import * as telemetry from '../telemetry/instrument.js'
import { naming } from './naming.js'
import type { Source } from './sources.js'

/** Reports a topology through the application's own OpenTelemetry SDK. Call it before the topology starts. */
export function instrument(
  streams: { source: Source; stages?: readonly Transform[]; sink?: Writable },
  options?: telemetry.InstrumentOptions,
): telemetry.Instrumentation {
  const { source } = streams
  return naming('instrument', () => {
    if (source instanceof FlowSource) return telemetry.instrument({ ...streams, source }, options)
    throw new ConfigError('expected a lazaret source', ['source'])
  })
}
