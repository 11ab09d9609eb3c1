import { anyOf, columns, onlyIn, optional, raw } from './family.js'

const exim = {
  EXIM_DATE: '%{YEAR:exim_year}-%{MONTHNUM:exim_month}-%{MONTHDAY:exim_day} %{TIME:exim_time}',
  EXIM_MSGID: [6, 6, 2].map((length) => `[A-Za-z0-9]{${length}}`).join('-'),
  EXIM_FLAGS: raw`[<=]=|[*=>\-]>|\*\*`,
  EXIM_PID: raw`\[%{POSINT}\]`,
  EXIM_QT: [...'ywdhms'].map((unit) => optional(raw`\d+${unit}`)).join(''),
  EXIM_HEADER_ID: 'id=%{NOTSPACE:exim_header_id}',
  EXIM_INTERFACE: raw`I=\[%{IP:exim_interface}\]:%{NUMBER:exim_interface_port}`,
  EXIM_MSG_SIZE: 'S=%{NUMBER:exim_msg_size}',
  EXIM_PROTOCOL: 'P=%{NOTSPACE:protocol}',
  EXIM_SUBJECT: 'T=%{QS:exim_subject}',
  EXIM_REMOTE_HOST: raw`H=${optional('%{NOTSPACE:remote_hostname} ')}${optional(raw`\(%{NOTSPACE:remote_heloname}\) `)}\[%{IP:remote_host}\]`,
  EXIM_EXCLUDE_TERMS: anyOf(
    '(?:Start|End) queue run',
    'Message is frozen',
    'another process is handling this message',
    ` ${anyOf(
      'Warning:',
      'no (?:IP address|host name) found for (?:IP address|host)',
      'no immediate delivery:',
      'retry time not reached',
      'unexpected disconnection while reading SMTP command',
    )} `,
  ),
}

const bind = {
  BIND9_TIMESTAMP: '%{MONTHDAY}-%{MONTH}-%{YEAR} %{TIME}',
  BIND9: [
    '%{BIND9_TIMESTAMP:timestamp} queries',
    '%{LOGLEVEL:loglevel}',
    raw`client(?: @0x\h+)? %{IP:clientip}#%{POSINT:clientport} \(%{GREEDYDATA:query}\)`,
    'query',
    raw`%{GREEDYDATA:query} IN %{GREEDYDATA:querytype} \(%{IP:dns}\)`,
  ].join(': '),
}

const free = (names: string): string[] => columns('GREEDYDATA', names)
const broLog = (...cells: (string | string[])[]): string => ['%{NUMBER:ts}', ...cells.flat()].join(raw`\t`)
const CONNECTION = ['%{NOTSPACE:uid}', ...['orig', 'resp'].flatMap((end) => [`%{IP:${end}_h}`, `%{INT:${end}_p}`])]

const bro = {
  BRO_CONN: broLog(
    CONNECTION,
    '%{WORD:proto}',
    free('service'),
    columns('NUMBER', 'duration orig_bytes resp_bytes'),
    free('conn_state local_orig missed_bytes history orig_pkts orig_ip_bytes resp_pkts resp_ip_bytes tunnel_parents'),
  ),
  BRO_DNS: broLog(
    CONNECTION,
    '%{WORD:proto}',
    '%{INT:trans_id}',
    free('query qclass qclass_name qtype qtype_name rcode rcode_name AA TC RD RA Z answers TTLs rejected'),
  ),
  BRO_FILES: broLog(
    '%{NOTSPACE:fuid}',
    columns('IP', 'tx_hosts rx_hosts'),
    '%{NOTSPACE:conn_uids}',
    free('source depth analyzers mime_type filename duration local_orig is_orig seen_bytes total_bytes missing_bytes'),
    free('overflow_bytes timedout parent_fuid md5 sha1 sha256 extracted'),
  ),
  BRO_HTTP: broLog(
    CONNECTION,
    '%{INT:trans_depth}',
    free('method domain uri referrer user_agent'),
    columns('NUMBER', 'request_body_len response_body_len'),
    free('status_code status_msg info_code info_msg filename bro_tags username password proxied'),
    free('orig_fuids orig_mime_types resp_fuids resp_mime_types'),
  ),
}

export const services = onlyIn('legacy', { ...exim, ...bind, ...bro })
