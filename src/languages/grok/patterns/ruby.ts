import { anyOf, editions, type Family, optional, raw } from './family.js'

const LOGGER_HEADER = raw`, \[%{TIMESTAMP_ISO8601:timestamp} #%{POSINT:pid|process.pid:int}\]`
const took = (legacy: string, name: string): string => `%{NUMBER:${legacy}ms|rails.request.duration.${name}:float}ms`
const DATABASE_TIME = `ActiveRecord: ${took('activerecord', 'active_record')}`

/** A group that is named for a field of the edition. */
function named(ecs: boolean, legacy: string, name: string, body: string): string {
  return `(?<${ecs ? `rails.${name}` : legacy}>${body})`
}

export const ruby: Family = {
  RUBY_LOGLEVEL: 'DEBUG|INFO|WARN|ERROR|FATAL',
  RUBY_LOGGER: `[DIWEF]${LOGGER_HEADER} *%{RUBY_LOGLEVEL:loglevel|log.level} -- +%{DATA:progname|process.name}: %{GREEDYDATA:message}`,
  MCOLLECTIVE: `.${LOGGER_HEADER}%{SPACE}%{LOGLEVEL:event_level|log.level}`,
  MCOLLECTIVEAUDIT: '%{TIMESTAMP_ISO8601:timestamp}:',
  RUUID: '[0-9A-Fa-f]{32}',
  RCONTROLLER: editions(
    (ecs) =>
      `${named(ecs, 'controller', 'controller.class', '[^#]+')}#${named(ecs, 'action', 'controller.action', raw`\w+`)}`,
  ),
  RAILS3HEAD: [
    'Started %{WORD:verb|http.request.method} "%{URIPATHPARAM:request|url.original}"',
    'for %{IPORHOST:clientip|source.address}',
    'at (?<timestamp>%{YEAR}-%{MONTHNUM}-%{MONTHDAY} %{HOUR}:%{MINUTE}:%{SECOND} %{ISO8601_TIMEZONE})',
  ].join(' '),
  RPROCESSING: [
    raw`\W*Processing by %{RCONTROLLER} as %{NOTSPACE:format|rails.request.format}`,
    optional(raw`\W*Parameters: \{%{DATA:params|rails.request.params}\}\W*`),
  ].join(''),
  RAILS3PROFILE: optional(raw`\(${anyOf(raw`Views: ${took('view', 'view')} \| `, '')}${DATABASE_TIME}`),
  RAILS3FOOT: editions((ecs) => {
    const status = ecs ? '%{POSINT:http.response.status_code:int}' : '%{NUMBER:response}'
    return `Completed ${status}%{DATA} in ${took('total', 'total')} %{RAILS3PROFILE}%{GREEDYDATA}`
  }),
  RAILS3: editions(
    (ecs) =>
      `%{RAILS3HEAD}%{RPROCESSING}?${named(ecs, 'context', 'request.explain.original', raw`(?:.*\n)*`)}%{RAILS3FOOT}?`,
  ),
}
