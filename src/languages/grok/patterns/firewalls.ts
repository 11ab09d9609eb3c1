import { anyOf, editions, type Family, familyEditions, onlyIn, optional, orNone, raw } from './family.js'
import { destination, side, source } from './sides.js'

function netScreenLog(ecs: boolean): string {
  const own = (pattern: string, key: string, name: string): string => `${key}=%{${pattern}:${key}|netscreen.${name}}`
  const section = (part: string): string => (ecs ? optional(part) : part)
  const translated = (legacy: string, name: string): string =>
    `${legacy}-xlated ip=%{${ecs ? 'IP' : 'IPORHOST'}:${legacy}_xlated_ip|${name}.nat.ip} port=${side(`${legacy}_xlated`, `${name}.nat`).port}`
  const event = optional(raw`system-\w+-%{NONNEGINT:event.code}\(%{WORD:netscreen.session.type}\)`)
  const device = own('WORD', 'device_id', 'device_id')
  const session = [
    '%{SYSLOGTIMESTAMP:date|timestamp} %{IPORHOST:device|observer.hostname}',
    ecs
      ? `%{NOTSPACE:observer.name}: (?<observer.product>NetScreen) ${device} %{DATA}${event}:`
      : `%{IPORHOST}: NetScreen ${device}%{DATA}:`,
    `start_time=${ecs ? '"%{DATA:netscreen.session.start_time}"' : '%{QUOTEDSTRING:start_time}'}`,
    own('INT', 'duration', 'session.duration:int'),
    own('INT', 'policy_id', 'policy_id'),
    own('DATA', 'service', 'service'),
    own('INT', 'proto', 'protocol_number:int'),
    'src zone=%{WORD:src_zone|observer.ingress.zone} dst zone=%{WORD:dst_zone|observer.egress.zone}',
    'action=%{WORD:action|event.action} sent=%{INT:sent|source.bytes:long} rcvd=%{INT:rcvd|destination.bytes:long}',
    'src=%{IPORHOST:src_ip|source.address} dst=%{IPORHOST:dst_ip|destination.address}',
  ]
  return [
    session.join(' '),
    section(` src_port=${source.port} dst_port=${destination.port}`),
    section(` ${translated('src', 'source')} ${translated('dst', 'destination')}`),
    section(` ${own('INT', 'session_id', 'session.id')} ${own('GREEDYDATA', 'reason', 'session.reason')}`),
  ].join('')
}

const junos = familyEditions((ecs) => {
  const socket = (legacy: string, name: string): string =>
    `%{IP:${legacy}-ip|${name}.ip}/%{INT:${legacy}-port|${name}.port:int}`
  const natRule = (end: string): string => {
    const rule = `%{DATA:${end}-nat-rule-name|juniper.srx.${end}_nat_rule_name}`
    return ecs ? orNone(rule, 'None') : rule
  }
  const traffic = (legacy: string, name: string): string =>
    raw`\d+\(%{${ecs ? 'INT' : 'DATA'}:${legacy}|${name}.bytes:long}\)`
  const tag = ecs ? '%{RT_FLOW_TAG:juniper.srx.tag}:' : '%{RT_FLOW_EVENT:event}:'
  const flow = `${socket('src', 'source')}->${socket('dst', 'destination')} %{DATA:service|juniper.srx.service_name}`
  const protocol = '%{INT:protocol-id|network.iana_number}'
  const policy =
    '%{DATA:policy-name|rule.name} %{DATA:from-zone|observer.ingress.zone} %{DATA:to-zone|observer.egress.zone}'
  const session = [
    flow,
    `${socket('nat-src', 'source.nat')}->${socket('nat-dst', 'destination.nat')}`,
    natRule('src'),
    natRule('dst'),
    protocol,
    policy,
    '%{INT:session-id|juniper.srx.session_id}',
  ].join(' ')
  const totals = `${traffic('sent', 'source')} ${traffic('received', 'destination')} %{INT:elapsed-time|juniper.srx.elapsed_time:int}`
  return {
    RT_FLOW_EVENT: 'RT_FLOW_SESSION_(?:CLOSE|CREATE|DENY)',
    RT_FLOW1: `${tag} %{GREEDYDATA:close-reason|juniper.srx.reason}: ${session} ${totals} .*`,
    RT_FLOW2: `${tag} session created ${session} .*`,
    RT_FLOW3: raw`${tag} session denied ${flow} ${protocol}\(\d\) ${policy} .*`,
    ...(ecs && { RT_FLOW_TAG: '%{RT_FLOW_EVENT}' }),
  }
})

const GAP = raw`\s+`
const setting = (key: string, value: string): string => `${key}=${optional(value)}`
const TYPE_OF_SERVICE = '0|0x%{BASE16NUM:iptables.tos}'
const HOPS = '%{INT:iptables.ttl:int}'
const packet = (version: number): string[] => [
  `SRC=%{IPV${version}:source.ip}`,
  `DST=%{IPV${version}:destination.ip}`,
  setting('LEN', '%{INT:iptables.length:int}'),
]

const iptables = onlyIn('ecs', {
  IPTABLES_TCP_FLAGS: '(?:(?:ACK|CWR|ECE|FIN|PSH|RST|SYN|URG) )*',
  IPTABLES_TCP_PART: [
    `${optional(`SEQ=%{INT:iptables.tcp.seq:int}${GAP}`)}${optional(`ACK=%{INT:iptables.tcp.ack:int}${GAP}`)}WINDOW=%{INT:iptables.tcp.window:int}`,
    'RES=0x%{BASE16NUM:iptables.tcp_reserved_bits}',
    '%{IPTABLES_TCP_FLAGS:iptables.tcp.flags}',
  ].join(GAP),
  IPTABLES4_FRAG: optional('(?<= )(?:CE|[DM]F)'),
  IPTABLES4_PART: [
    ...packet(4),
    setting('TOS', TYPE_OF_SERVICE),
    setting('PREC', '0x%{BASE16NUM:iptables.precedence_bits}'),
    setting('TTL', HOPS),
    setting('ID', '%{INT:iptables.id}'),
    `%{IPTABLES4_FRAG:iptables.fragment_flags}${optional(`${GAP}FRAG: %{INT:iptables.fragment_offset:int}`)}`,
  ].join(GAP),
  IPTABLES6_PART: [
    ...packet(6),
    setting('TC', TYPE_OF_SERVICE),
    setting('HOPLIMIT', HOPS),
    setting('FLOWLBL', '%{INT:iptables.flow_label}'),
  ].join(GAP),
  IPTABLES: [
    setting('IN', `%{NOTSPACE:${source.interface}}`),
    setting('OUT', `%{NOTSPACE:${destination.interface}}`),
    [
      optional(
        raw`${setting('MAC', '%{COMMONMAC:destination.mac}')}(?::%{COMMONMAC:source.mac})?(?::\h\h:\h\h)?${GAP}`,
      ),
      '(?:%{IPTABLES4_PART}|%{IPTABLES6_PART})%{DATA}',
      setting('PROTO', '%{WORD:network.transport}'),
    ].join(''),
    setting('SPT', source.port),
    setting('DPT', destination.port),
    '%{IPTABLES_TCP_PART}?',
  ].join(GAP),
  SFW2_LOG_PREFIX: 'SFW2-INext-%{NOTSPACE:suse.firewall.action}',
})

const netfilter = (key: string, pattern: string, name: string): string => `${key}=%{${pattern}:nf_${name}}`
const OUT_INTERFACE = '%{USERNAME:nf_out_interface}'
const MACS = '%{COMMONMAC:nf_dst_mac}:%{COMMONMAC:nf_src_mac}'
const PORTS = [netfilter('SPT', 'INT', 'src_port'), netfilter('DPT', 'INT', 'dst_port')]

function shorewallLog(ecs: boolean): string {
  const header = [
    `%{SYSLOGTIMESTAMP:timestamp} %{WORD:nf_host|observer.hostname} ${ecs ? '' : 'kernel:'}`,
    'Shorewall:%{WORD:nf_action1|shorewall.firewall.type}?:%{WORD:nf_action2|shorewall.firewall.action}?',
  ]
  if (ecs) return [...header, '%{IPTABLES}'].join('.*')
  return [
    ...header,
    `${netfilter('IN', 'USERNAME', 'in_interface')}?`,
    `OUT=${anyOf(` *MAC=${MACS}?`, OUT_INTERFACE)}`,
    netfilter('SRC', 'IPV4', 'src_ip'),
    netfilter('DST', 'IPV4', 'dst_ip'),
    ...['LEN', 'TOS', 'PREC'].map((key) => netfilter(key, 'WORD', key.toLowerCase())),
    ...['TTL', 'ID'].map((key) => netfilter(key, 'INT', key.toLowerCase())),
    netfilter('PROTO', 'WORD', 'protocol'),
    ...PORTS.map((port) => `${port}?`),
    '',
  ].join('.*')
}

function suseLog(ecs: boolean): string {
  const header = raw`(?:%{SYSLOGTIMESTAMP:|timestamp}|%{TIMESTAMP_ISO8601:|timestamp})\s*%{HOSTNAME:|observer.hostname}`
  if (ecs) return raw`${header}%{DATA}%{SFW2_LOG_PREFIX:suse.firewall.log_prefix}\s*%{IPTABLES}`
  return [
    raw`${header}\s*kernel\S+\s*%{NAGIOSTIME}\s*SFW2-INext-%{NOTSPACE:nf_action}\s*${netfilter('IN', 'USERNAME', 'in_interface')}`,
    raw`OUT=\s*${OUT_INTERFACE}?MAC=${anyOf(MACS, raw`\s*`)}`,
    raw`${netfilter('SRC', 'IP', 'src_ip')}\s*${netfilter('DST', 'IP', 'dst_ip')}`,
    netfilter('PROTO', 'WORD', 'protocol') + optional(['', ...PORTS, ''].join('.*')),
  ].join('.*')
}

export const firewalls: Family = {
  NETSCREENSESSIONLOG: editions(netScreenLog),
  SHOREWALL: editions(shorewallLog),
  SFW2: editions(suseLog),
  ...junos,
  ...iptables,
}
