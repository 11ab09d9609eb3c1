type LogMethod = (fields: Record<string, unknown>, message: string) => void

/** The part of pino that the library uses. Nothing given to it may hold record content beyond a tenant's name. */
export interface Logger {
  debug: LogMethod
  info: LogMethod
  warn: LogMethod
  error: LogMethod
}

const ignore: LogMethod = () => {}
const toStderr: LogMethod = (fields, message) => console.error(`lazaret: ${message}`, fields)

/** For library users who pass no logger: failure is never quiet, and the rest is. */
export const defaultLogger: Logger = { debug: ignore, info: ignore, warn: toStderr, error: toStderr }
