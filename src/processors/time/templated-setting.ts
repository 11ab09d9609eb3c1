import { compileTemplate } from '../../languages/template/template.js'
import { type Failure, failed, quoted } from '../../record/failure.js'
import type { IngestRecord } from '../../record/record.js'
import { ConfigError, under } from '../../support/errors.js'

/** An option that is a template and names something. A constant is looked up once, at load. */
export function templatedSetting<T>(
  key: string,
  text: string,
  find: (name: string) => T | undefined,
  example: string,
): (record: IngestRecord) => T | Failure {
  const template = under([key], () => compileTemplate(text))
  if (template.constant === undefined) {
    return (record) => {
      const name = template(record)
      return find(name) ?? failed('InvalidTimestamp', `${quoted(name)} is not a valid ${key}`)
    }
  }
  const found = under([key], () => find(text))
  if (found === undefined) throw new ConfigError(`"${text}" is not a valid ${key}; write one such as ${example}`, [key])
  return () => found
}
