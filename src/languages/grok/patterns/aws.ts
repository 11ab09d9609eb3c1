import { anyOf, columns, familyEditions, optional, orNone, raw } from './family.js'
import { REFERRER_AND_AGENT, requestLine } from './web.js'

const TAB = raw`\t`
/** For `map`, whose index `orNone` would take as its mark. */
const dashed = (part: string): string => orNone(part)

function s3Log(ecs: boolean): string {
  const known = (part: string): string => (ecs ? orNone(part) : part)
  const own = (pattern: string, name: string): string => `%{${pattern}:${name}|aws.s3access.${name}}`
  const number = (names: string): string => orNone(`%{INT:${names}}`)
  const connection = ['host_id', 'signature_version', '', 'authentication_type', 'host_header', 'tls_version'].map(
    (name) => orNone(name === '' ? '%{NOTSPACE:tls.cipher}' : own('NOTSPACE', name)),
  )
  return [
    '%{WORD:owner|aws.s3access.bucket_owner}',
    own('NOTSPACE', 'bucket'),
    raw`\[%{HTTPDATE:timestamp}\]`,
    known('%{IP:clientip|client.ip}'),
    known('%{NOTSPACE:requester|client.user.id}'),
    own('NOTSPACE', 'request_id'),
    own('NOTSPACE', 'operation'),
    known(own('NOTSPACE', 'key')),
    orNone('"%{S3_REQUEST_LINE:|aws.s3access.request_uri}"'),
    number('response:int|http.response.status_code:int'),
    orNone(own('NOTSPACE', 'error_code')),
    number('bytes:int|aws.s3access.bytes_sent:long'),
    number('object_size:int|aws.s3access.object_size:long'),
    number('request_time_ms:int|aws.s3access.total_time:int'),
    number('turnaround_time_ms:int|aws.s3access.turn_around_time:int'),
    ecs ? REFERRER_AND_AGENT : `${orNone('%{QS:referrer}')} ${orNone('"?%{QS:agent}"?')}`,
    orNone(own('NOTSPACE', 'version_id')) + (ecs ? optional(` ${connection.join(' ')}`) : ''),
  ].join(' ')
}

function elbLog(ecs: boolean): string {
  const unless = (mark: string, part: string): string => (ecs ? orNone(part, mark) : part)
  const seconds = ['request', 'backend', 'response'].map((phase) =>
    unless('-1', `%{NUMBER:${phase}_processing_time:float|aws.elb.${phase}_processing_time.sec:float}`),
  )
  const tls = columns('NOTSPACE', 'tls.cipher aws.elb.ssl_protocol').map(dashed).join(' ')
  return [
    '%{TIMESTAMP_ISO8601:timestamp} %{NOTSPACE:elb|aws.elb.name}',
    '%{IP:clientip|source.ip}:%{INT:clientport:int|source.port:int}',
    orNone(`%{IP:backendip|aws.elb.backend.ip}${ecs ? ':' : '::?'}%{INT:backendport:int|aws.elb.backend.port:int}`),
    ...seconds,
    '%{INT:response:int|http.response.status_code:int}',
    orNone('%{INT:backend_response:int|aws.elb.backend.http.response.status_code:int}'),
    '%{INT:received_bytes:int|http.request.body.bytes:long} %{INT:bytes:int|http.response.body.bytes:long}',
    `"%{ELB_REQUEST_LINE}"${ecs ? optional(` "${orNone('%{DATA:user_agent.original}')}" ${tls}`) : ''}`,
  ].join(' ')
}

const CLOUDFRONT_ADDITIONS = [
  orNone('HTTP/%{NUMBER:http.version}'),
  ...columns('DATA', 'aws.cloudfront.fle_status aws.cloudfront.fle_encrypted_fields').map(dashed),
  '%{INT:source.port:int}',
  '%{NUMBER:aws.cloudfront.time_to_first_byte:float}',
  orNone('%{DATA:aws.cloudfront.x_edge_detailed_result_type}'),
  orNone('%{NOTSPACE:http.request.mime_type}'),
  ...['size', 'range.start', 'range.end'].map((name) => orNone(`%{INT:aws.cloudfront.http.request.${name}:long}`)),
]

function cloudFrontLog(ecs: boolean): string {
  const own = (pattern: string, name: string): string => `%{${pattern}:${name}|aws.cloudfront.${name}}`
  const loose = (legacy: string, strict: string): string => (ecs ? strict : `%{GREEDYDATA:${legacy}}`)
  const line = [
    `(?<timestamp>%{YEAR}-%{MONTHNUM}-%{MONTHDAY}${TAB}%{TIME})`,
    own('WORD', 'x_edge_location'),
    orNone(ecs ? '%{INT:destination.bytes:long}' : '%{NUMBER:sc_bytes:int}'),
    '%{IPORHOST:clientip|source.ip}',
    '%{WORD:cs_method|http.request.method}',
    '%{HOSTNAME:cs_host|url.domain}',
    '%{NOTSPACE:cs_uri_stem|url.path}',
    ecs ? orNone('%{INT:http.response.status_code:int}', '000') : '%{NUMBER:sc_status:int}',
    loose('referrer', orNone('%{DATA:http.request.referrer}')),
    loose('agent', '%{DATA:user_agent.original}'),
    loose('cs_uri_query', orNone('%{DATA:url.query}')),
    loose('cookies', orNone('%{DATA:aws.cloudfront.http.request.cookie}')),
    own('WORD', 'x_edge_result_type'),
    own('NOTSPACE', 'x_edge_request_id'),
    '%{HOSTNAME:x_host_header|aws.cloudfront.http.request.host}',
    '%{URIPROTO:cs_protocol|network.protocol}',
    ecs ? orNone('%{INT:source.bytes:long}') : '%{INT:cs_bytes:int}',
    loose('time_taken:float', '%{NUMBER:aws.cloudfront.time_taken:float}'),
    loose('x_forwarded_for', orNone('%{IP:network.forwarded_ip}')),
    loose('ssl_protocol', orNone('%{DATA:aws.cloudfront.ssl_protocol}')),
    loose('ssl_cipher', orNone('%{NOTSPACE:tls.cipher}')),
    own(ecs ? 'WORD' : 'GREEDYDATA', 'x_edge_response_result_type'),
  ].join(TAB)
  return ecs ? line + optional(TAB + CLOUDFRONT_ADDITIONS.join(TAB)) : line
}

export const aws = familyEditions((ecs) => {
  const request = (target?: string): string =>
    ecs ? requestLine(target) : anyOf(requestLine(target), '%{DATA:rawrequest}')
  const host = ecs ? '%{ELB_URIHOST}' : '%{URIHOST:urihost}'
  return {
    S3_REQUEST_LINE: request(),
    S3_ACCESS_LOG: s3Log(ecs),
    ELB_URIPATHPARAM: ecs ? '%{ELB_URIPATHQUERY}' : '%{URIPATH:path}%{URIPARAM:params}?',
    ELB_URI: `%{URIPROTO:proto|url.scheme}://${optional('%{USER:|url.username}(?::[^@]*)?@')}${host}?%{ELB_URIPATHPARAM}?`,
    ELB_REQUEST_LINE: request('ELB_URI'),
    ELB_ACCESS_LOG: elbLog(ecs),
    CLOUDFRONT_ACCESS_LOG: cloudFrontLog(ecs),
    ...(ecs && {
      ELB_URIHOST: `%{IPORHOST:url.domain}${optional(':%{POSINT:url.port:int}')}`,
      ELB_URIPATHQUERY: `%{URIPATH:url.path}${optional(raw`\?%{URIQUERY:url.query}`)}`,
      ELB_V1_HTTP_LOG: '%{ELB_ACCESS_LOG}',
    }),
  }
})
