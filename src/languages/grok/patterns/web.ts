import { anyOf, editions, type Family, optional, orNone, raw } from './family.js'

/** `GET /path HTTP/1.1`, where `target` is the pattern for the middle part. */
export function requestLine(target = 'NOTSPACE'): string {
  const version = optional(' HTTP/%{NUMBER:httpversion|http.version}')
  return `%{WORD:verb|http.request.method} %{${target}:request|url.original}${version}`
}

export const REFERRER_AND_AGENT = `"${orNone('%{DATA:http.request.referrer}')}" "${orNone('%{DATA:user_agent.original}')}"`

function commonLog(ecs: boolean): string {
  const users = ecs
    ? `${orNone('%{HTTPDUSER:apache.access.user.identity}')} ${orNone('%{HTTPDUSER:user.name}')}`
    : '%{HTTPDUSER:ident} %{HTTPDUSER:auth}'
  const outcome = ecs
    ? `${orNone('%{INT:http.response.status_code:int}')} ${orNone('%{INT:http.response.body.bytes:long}')}`
    : `${anyOf('%{NUMBER:response}', '-')} ${anyOf('%{NUMBER:bytes}', '-')}`
  const request = anyOf(requestLine(), '%{DATA:rawrequest|}')
  return raw`%{IPORHOST:clientip|source.address} ${users} \[%{HTTPDATE:timestamp}\] "${request}" ${outcome}`
}

const ERROR_TIME = raw`\[%{HTTPDERROR_DATE:timestamp}\]`
const LEVEL = '%{LOGLEVEL:loglevel|log.level}'

function errorLog24(ecs: boolean): string {
  const thread = optional(ecs ? ':tid %{INT:process.thread.id:int}' : ':tid %{NUMBER:tid}')
  const port = `(?::%{POSINT:clientport|source.port:int})${ecs ? '?' : ''}`
  return [
    raw`${ERROR_TIME} \[%{WORD:module|apache.error.module}?:${LEVEL}\] \[pid %{POSINT:pid|process.pid:long}${thread}\]`,
    optional(
      raw` \(%{POSINT:proxy_errorcode|apache.error.proxy.error.code}\)%{DATA:proxy_errormessage|apache.error.proxy.error.message}:`,
    ),
    optional(raw` \[client %{IPORHOST:client|source.address}${port}\]`),
    optional(' %{DATA:errorcode|error.code}:'),
    ' %{GREEDYDATA:message}',
  ].join('')
}

function squid(ecs: boolean): string {
  const known = (part: string): string => (ecs ? orNone(part) : part)
  return [
    raw`%{NUMBER:timestamp}\s+%{NUMBER:duration|squid.request.duration:int}`,
    '%{IP:client_address|source.ip}',
    `%{WORD:cache_result|event.action}/${ecs ? '%{SQUID3_STATUS}' : '%{NONNEGINT:status_code}'}`,
    ecs ? '%{INT:http.response.bytes:long}' : '%{NUMBER:bytes}',
    '%{WORD:request_method|http.request.method}',
    '%{NOTSPACE:url|url.original}',
    known('%{NOTSPACE:user|user.name}'),
    `%{WORD:hierarchy_code|squid.hierarchy_code}/${orNone('%{IPORHOST:server|destination.address}')}`,
    known('%{NOTSPACE:content_type|http.response.mime_type}'),
  ].join(raw`\s`)
}

export const web: Family = {
  HTTPDUSER: '%{EMAILADDRESS}|%{USER}',
  HTTPDERROR_DATE: '%{DAY} %{MONTH} %{MONTHDAY} %{TIME} %{YEAR}',
  COMMONAPACHELOG: { legacy: commonLog(false), ecs: '%{HTTPD_COMMONLOG}' },
  COMBINEDAPACHELOG: { legacy: '%{COMMONAPACHELOG} %{QS:referrer} %{QS:agent}', ecs: '%{HTTPD_COMBINEDLOG}' },
  HTTPD_COMMONLOG: { legacy: '%{COMMONAPACHELOG}', ecs: commonLog(true) },
  HTTPD_COMBINEDLOG: { legacy: '%{COMBINEDAPACHELOG}', ecs: `%{HTTPD_COMMONLOG} ${REFERRER_AND_AGENT}` },
  HTTPD20_ERRORLOG: [
    raw`${ERROR_TIME} \[${LEVEL}\] `,
    optional(raw`\[client %{IPORHOST:clientip|source.address}\] `),
    '%{GREEDYDATA:errormsg|message}',
  ].join(''),
  HTTPD24_ERRORLOG: editions(errorLog24),
  HTTPD_ERRORLOG: '%{HTTPD20_ERRORLOG}|%{HTTPD24_ERRORLOG}',
  SQUID3_STATUS: { ecs: '%{POSINT:http.response.status_code:int}|0|000' },
  SQUID3: editions(squid),
}
