import { anyOf, familyEditions, optional, orNone, raw } from './family.js'
import { eitherTimestamp } from './syslog.js'

const USER = optional('%{USER:http_user|url.username}(?::[^@]*)?@')
const SCHEME = optional('%{URIPROTO:http_proto|url.scheme}://')
const VERSION = optional(' HTTP/%{NUMBER:http_version|http.version}')
const SYSLOG_HEADER = `${eitherTimestamp('syslog_timestamp')} %{IPORHOST:syslog_server|host.hostname} %{SYSLOGPROG}:`
const TERMINATION = '%{NOTSPACE:termination_state|haproxy.termination_state}'
const REQUEST_HEADERS = raw`\{%{HAPROXYCAPTUREDREQUESTHEADERS}\}`
const RESPONSE_HEADERS = raw`\{%{HAPROXYCAPTUREDRESPONSEHEADERS}\}`

const counter = (legacy: string, ecs: string): string => `%{INT:${legacy}|haproxy.${ecs}:int}`

export const haproxy = familyEditions((ecs) => {
  const unless = (mark: string, part: string): string => (ecs ? orNone(part, mark) : part)
  const timer = (legacy: string, name: string): string => unless('-1', counter(legacy, name))
  const cookie = (side: string): string =>
    unless('-', `%{DATA:captured_${side}_cookie|haproxy.http.${side}.captured_cookie}`)
  const route = [
    '%{IP:client_ip|source.address}:%{INT:client_port|source.port:int}',
    raw`\[%{HAPROXYDATE:accept_date|haproxy.request_date}\]`,
    '%{NOTSPACE:frontend_name|haproxy.frontend_name}',
    `%{NOTSPACE:backend_name|haproxy.backend_name}/${unless('<NOSRV>', '%{NOTSPACE:server_name|haproxy.server_name}')}`,
  ].join(' ')
  const waits = `${timer('time_queue', 'total_waiting_time_ms')}/${timer('time_backend_connect', 'connection_wait_time_ms')}`
  const total = '%{NOTSPACE:time_duration|haproxy.total_time_ms}'
  const bytes = ecs ? '%{INT:source.bytes:long}' : '%{NOTSPACE:bytes_read}'
  const connections = [
    counter('actconn', 'connections.active'),
    counter('feconn', 'connections.frontend'),
    counter('beconn', 'connections.backend'),
    counter('srvconn', 'connections.server'),
    ecs ? counter('', 'connections.retries') : '%{NOTSPACE:retries}',
  ].join('/')
  const load = `${connections} ${counter('srv_queue', 'server_queue')}/${counter('backend_queue', 'backend_queue')}`
  const request = ecs
    ? optional(` ${REQUEST_HEADERS}${optional(` ${RESPONSE_HEADERS}`)}`) + optional(' "%{HAPROXYHTTPREQUESTLINE}"?')
    : ` ${optional(REQUEST_HEADERS)} ?${optional(RESPONSE_HEADERS)} ?"${anyOf(
        '<BADREQ>',
        `%{WORD:http_verb} ${SCHEME}${USER}%{URIHOST:http_host}?%{URIPATHPARAM:http_request}?${VERSION}`,
      )}?(?:"|(?<!"))`
  return {
    HAPROXYTIME: raw`%{HOUR:haproxy_hour|}:%{MINUTE:haproxy_minute|}:%{SECOND:haproxy_second|}(?!\d)`,
    HAPROXYDATE:
      '%{MONTHDAY:haproxy_monthday|}/%{MONTH:haproxy_month|}/%{YEAR:haproxy_year|}:%{HAPROXYTIME:haproxy_time|}.%{INT:haproxy_milliseconds|}',
    HAPROXYCAPTUREDREQUESTHEADERS: '%{DATA:captured_request_headers|haproxy.http.request.captured_headers}',
    HAPROXYCAPTUREDRESPONSEHEADERS: '%{DATA:captured_response_headers|haproxy.http.response.captured_headers}',
    HAPROXYHTTPBASE: [
      route,
      [
        timer('time_request', 'http.request.time_wait_ms'),
        waits,
        timer('time_backend_response', 'http.request.time_wait_without_data_ms'),
        total,
      ].join('/'),
      '%{INT:http_status_code|http.response.status_code:int}',
      bytes,
      cookie('request'),
      cookie('response'),
      TERMINATION,
      load + request,
    ].join(' '),
    HAPROXYHTTP: `${SYSLOG_HEADER} %{HAPROXYHTTPBASE}`,
    HAPROXYTCP: [SYSLOG_HEADER, route, `${waits}/${total}`, bytes, TERMINATION, load].join(' '),
    ...(ecs && {
      HAPROXYURI: [
        SCHEME,
        USER,
        optional(`%{IPORHOST:url.domain}${optional(':%{POSINT:url.port:int}')}`),
        optional(`%{URIPATH:url.path}${optional(raw`\?%{URIQUERY:url.query}`)}`),
      ].join(''),
      HAPROXYHTTPREQUESTLINE: `<BADREQ>|%{WORD:http.request.method} %{HAPROXYURI:url.original}${VERSION}`,
    }),
  }
})
