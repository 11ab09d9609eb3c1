import { anyOf, type Family, familyEditions, optional, raw } from './family.js'
import { destination, type Side, side, source } from './sides.js'

// Each message is named for its number in Cisco's list of ASA syslog messages.

type Definitions = Record<string, string>

const ACTION = '%{CISCO_ACTION:action|cisco.asa.outcome}'
const DIRECTION = '%{CISCO_DIRECTION:direction|cisco.asa.network.direction}'
const PROTOCOL = '%{WORD:protocol|cisco.asa.network.transport}'
const REASON = '%{CISCO_REASON:reason|event.reason}'
const CONNECTION = `${ACTION}${optional(` ${DIRECTION}`)} ${PROTOCOL} connection`
const SOCKETS = `from ${source.socket} to ${destination.socket}`
const ADDRESSES = `from ${source.ip} to ${destination.ip}`
const HASHES = raw`\[%{DATA:hashcode1|@metadata.cisco.asa.hashcode1}, %{DATA:hashcode2|@metadata.cisco.asa.hashcode2}\]`
const RULE = 'policy_id|cisco.asa.rule_name'

const icmp = (part: string, prefix = ''): string => `%{INT:${prefix}icmp_${part}|cisco.asa.icmp_${part}:int}`
const icmpKind = (prefix = ''): string => raw`\(type ${icmp('type', prefix)}, code ${icmp('code', prefix)}\)`
const via = (end: Side, pattern = 'DATA'): string => `%{${pattern}:${end.interface}}`
const optionalPort = (end: Side): string => optional(`/${end.port}`)

function failover(ecs: boolean): Definitions {
  const link = `[Ii]nterface ${ecs ? '%{NOTSPACE:network.interface.name}' : '%{GREEDYDATA:interface_name}'}`
  const why = '%{GREEDYDATA:switch_reason|event.reason}'
  const messages = {
    104001: `Switching to ACTIVE - ${why}`,
    104002: `Switching to STANDBY - ${why}`,
    104003: raw`Switching to FAILED\.`,
    104004: raw`Switching to OK\.`,
    105003: `Monitoring on ${link} waiting`,
    105004: `Monitoring on ${link} normal`,
    105005: `Lost Failover communications with mate on ${link}`,
    105008: `Testing ${link}`,
    105009: `Testing on ${link} (?:Passed|Failed)`,
  }
  return Object.fromEntries(
    Object.entries(messages).map(([number, text]) => [`CISCOFW${number}`, raw`\((?:Primary|Secondary)\) ${text}`]),
  )
}

function onInterface(ecs: boolean, legacyPattern: string): string {
  return `on interface %{${ecs ? 'NOTSPACE' : legacyPattern}:interface|observer.egress.interface.name}`
}

function addressAndUser(end: Side, ecs: boolean): string {
  return `${via(end, ecs ? 'NOTSPACE' : 'DATA')}:${end.ip}${end.user}`
}

function accessControl(ecs: boolean): Definitions {
  const flags = (pattern: string): string =>
    `flags %{${pattern}:tcp_flags|cisco.asa.tcp_flags} ${onInterface(ecs, 'GREEDYDATA')}`
  const host = (end: Side, legacy: string, name: string): string => {
    const address = ecs ? anyOf(end.ip, `%{HOSTNAME:${name}.address}`) : `%{DATA:${legacy}_ip}`
    return `${via(end, ecs ? 'NOTSPACE' : 'DATA')}:${address}${optionalPort(end)}${end.user}`
  }
  const from = host(source, 'src', 'source')
  const to = host(destination, 'dst', 'destination')
  const list = `access-list %{NOTSPACE:${RULE}} ${ACTION} ${PROTOCOL}`
  const listed = (end: Side): string => raw`${via(end)}/${end.ip}\(${end.port}\)`
  const count = 'hit-cnt %{INT:hit_count|cisco.asa.hit_count:int}'
  const hits = `${count} %{CISCO_INTERVAL:interval|}`
  const timedHits = ecs ? `${count} (?:first hit|%{INT:cisco.asa.interval:int}-second interval)` : hits
  return {
    CISCOFW106001: `${DIRECTION} ${PROTOCOL} connection ${ACTION} ${SOCKETS} ${flags(ecs ? 'DATA' : 'GREEDYDATA')}`,
    CISCOFW106006_106007_106010: [
      `${ACTION} ${DIRECTION} ${PROTOCOL}`,
      `(?:from|src) ${source.socket}${source.user} (?:to|dst) ${destination.socket}${destination.user}`,
      anyOf(onInterface(ecs, 'DATA'), `due to ${REASON}`),
    ].join(' '),
    CISCOFW106014: [
      `${ACTION} ${DIRECTION} ${PROTOCOL} src ${addressAndUser(source, ecs)} dst ${addressAndUser(destination, ecs)}`,
      icmpKind(),
    ].join(ecs ? raw`\s?` : ' '),
    CISCOFW106015: raw`${ACTION} ${PROTOCOL} \(%{DATA:${RULE}}\) ${SOCKETS} ${flags('DATA')}`,
    CISCOFW106021: `${ACTION} ${PROTOCOL} reverse path check ${ADDRESSES} ${onInterface(ecs, 'GREEDYDATA')}`,
    CISCOFW106023: [
      `${ACTION}(?: protocol)? ${PROTOCOL} src ${from} dst ${to}${optional(` ${icmpKind()}`)}`,
      `by access-group "?%{DATA:${RULE}}"? ${HASHES}`,
    ].join(' '),
    CISCOFW106100: `${list} ${listed(source)}${source.user} -> ${listed(destination)}${source.user} ${hits} ${HASHES}`,
    CISCOFW106100_2_3: `${list} for user '%{DATA:src_fwuser|user.name}' ${listed(source)} -> ${listed(destination)} ${timedHits} ${HASHES}`,
    CISCOFW710001_710002_710003_710005_710006: `${PROTOCOL} (?:request|access) ${ACTION} from ${source.socket} to ${via(destination)}:${destination.socket}`,
    ...(ecs && {
      CISCO_HITCOUNT_INTERVAL: timedHits,
      CISCO_SRC_IP_USER: addressAndUser(source, ecs),
      CISCO_DST_IP_USER: addressAndUser(destination, ecs),
      CISCO_SRC_HOST_PORT_USER: from,
      CISCO_DST_HOST_PORT_USER: to,
    }),
  }
}

function connections(ecs: boolean): Definitions {
  const strict = ecs ? 'NOTSPACE' : 'DATA'
  const path = (pattern: string): string =>
    `from ${via(source, pattern)}:${source.socket} to ${via(destination, pattern)}:${destination.socket}`
  const mapped = (end: Side, outside: Side): string =>
    `${via(end, strict)}:${end.socket}${optional(raw` \(${outside.socket}\)`)}${end.user}`
  const user = (name: string): string => optional(raw` \(%{DATA:user|${name}}\)`)
  const translated = ecs
    ? `${via(destination)}:${destination.socket}`
    : '%{DATA:src_xlated_interface}:%{IP:src_xlated_ip}/%{DATA:src_xlated_port}'
  return {
    CISCOFW110002: `${REASON} for ${PROTOCOL} from ${via(source)}:${source.socket} to ${destination.socket}`,
    CISCOFW302010:
      '%{INT:connection_count|cisco.asa.connections.in_use:int} in use, %{INT:connection_count_max|cisco.asa.connections.most_used:int} most used',
    CISCOFW302013_302014_302015_302016: [
      `${CONNECTION} %{INT:connection_id|cisco.asa.connection_id}`,
      ` for ${mapped(source, side('src_mapped', 'source.nat'))}`,
      ` to ${mapped(destination, side('dst_mapped', 'destination.nat'))}`,
      optional(' duration %{TIME:duration|cisco.asa.duration} bytes %{INT:bytes|network.bytes:long}'),
      optional(` ${REASON}`),
      user('user.name'),
    ].join(''),
    CISCOFW302020_302021: [
      `${CONNECTION} for faddr ${destination.ip}/%{INT:icmp_seq_num|cisco.asa.icmp_seq:int}`,
      optional(raw`\(%{DATA:fwuser|destination.user.name}\)`),
      ' gaddr %{IP:src_xlated_ip|source.nat.ip}/%{INT:icmp_code_xlated|cisco.asa.icmp_type:int}',
      ` laddr ${source.ip}/%{INT:icmp_code|}${user('source.user.name')}`,
    ].join(''),
    CISCOFW304001: `${source.ip}${source.user} Accessed URL ${destination.ip}:%{GREEDYDATA:dst_url|url.original}`,
    CISCOFW305011: [
      `${ACTION} %{CISCO_XLATE_TYPE:xlate_type|} ${PROTOCOL} translation`,
      `from ${via(source)}:${source.ip}${optionalPort(source)}${source.user} to ${translated}`,
    ].join(' '),
    CISCOFW419001: `${ACTION} ${PROTOCOL} packet ${path(strict)}, reason: %{GREEDYDATA:reason|event.reason}`,
    CISCOFW419002: `${REASON} ${path('DATA')} with different initial sequence number`,
    CISCOFW500004: `${REASON} for protocol=${PROTOCOL}, ${SOCKETS}`,
  }
}

function icmpErrors(ecs: boolean): Definitions {
  const payload = 'cisco.asa.original_ip_payload'
  const inner = (end: Side): string => end.socket + end.user
  return {
    CISCOFW313001_313004_313008: [
      `${ACTION} ${PROTOCOL} type=${icmp('type')}, code=${icmp('code')}`,
      `from ${source.ip} ${onInterface(ecs, 'DATA')}${optional(` to ${destination.ip}`)}`,
    ].join(' '),
    CISCOFW313005: [
      `${REASON} for ${PROTOCOL} error message: %{WORD:err_protocol|}`,
      `src ${addressAndUser(side('err_src', 'source', 'ingress'), ecs)}`,
      `dst ${addressAndUser(side('err_dst', 'destination', 'egress'), ecs)} ${icmpKind('err_')}`,
      ecs ? raw`on %{NOTSPACE} interface\.\s+Original` : raw`on %{DATA:interface} interface\.  Original`,
      `IP payload: %{WORD:protocol|${payload}.network.transport}`,
      `src ${inner(side('orig_src', `${payload}.source`))} dst ${inner(side('orig_dst', `${payload}.destination`))}`,
    ].join(' '),
  }
}

function tunnels(ecs: boolean): Definitions {
  const is = ecs ? raw`=\s?` : '= '
  const stop = ecs ? raw`\.?` : ''
  const loose = ecs ? 'DATA' : 'GREEDYDATA'
  const kind = '%{WORD:protocol|cisco.asa.network.type}:'
  const spi = `SPI${is}%{DATA:spi|cisco.asa.ipsec.spi}`
  const user = raw`\(user${is}%{DATA:user|source.user.name}\)`
  const behindNat = (end: string): string =>
    raw`end\s*%{DATA:is_${end}_natted|@metadata.cisco.asa.${end}_nat}\s*behind a NAT device`
  return {
    CISCOFW402117: raw`${kind} Received a non-IPSec packet \(protocol${is}%{WORD:orig_protocol|cisco.asa.network.transport}\) ${ADDRESSES}${stop}`,
    CISCOFW402119: [
      `${kind} Received an %{WORD:orig_protocol|cisco.asa.ipsec.protocol} packet`,
      raw`\(${spi}, sequence number${is}%{DATA:seq_num|cisco.asa.ipsec.seq_num}\)`,
      `from ${source.ip} ${user} to ${destination.ip} that failed anti-replay checking${stop}`,
    ].join(' '),
    CISCOFW602303_602304: [
      raw`${kind} An ${DIRECTION} %{${loose}:tunnel_type|cisco.asa.ipsec.tunnel_type} SA \(${spi}\)`,
      `between ${source.ip} and ${destination.ip} ${user} has been ${ACTION}`,
    ].join(' '),
    CISCOFW713172: [
      `Group = %{${loose}:group|cisco.asa.source.group}, IP = ${source.ip}, Automatic NAT Detection Status:`,
      `Remote ${behindNat('remote')}`,
      'This',
      behindNat('local'),
    ].join(raw`\s+`),
  }
}

function limits(ecs: boolean): Definitions {
  const figure = (legacy: string, name: string): string => `%{INT:drop_${legacy}|cisco.asa.burst.${name}:int}`
  const rate = (kind: string, current: string, most: string): string =>
    `Current ${kind} rate is ${current} per second, max configured rate is ${most};`
  return {
    CISCOFW321001: [
      `Resource '%{${ecs ? 'DATA' : 'WORD'}:resource_name|cisco.asa.resource.name}'`,
      'limit of %{POSINT:resource_limit|cisco.asa.resource.limit:int} reached for system',
    ].join(' '),
    CISCOFW733100: [
      raw`\[\s*%{DATA:drop_type|cisco.asa.burst.object}\s*\] drop %{DATA:drop_rate_id|cisco.asa.burst.id} exceeded.`,
      rate('burst', figure('rate_current_burst', 'current_rate'), figure('rate_max_burst', 'configured_rate')),
      rate('average', figure('rate_current_avg', 'avg_rate'), figure('rate_max_avg', 'configured_avg_rate')),
      `Cumulative total count is ${figure('total_count', 'cumulative_count')}`,
    ].join(' '),
  }
}

export const cisco: Family = {
  CISCOTAG: raw`[A-Z\d]+-%{INT}-[A-Z\d_]+`,
  CISCOTIMESTAMP: `%{MONTH} +%{MONTHDAY} ${optional('%{YEAR} ')}%{TIME}`,
  CISCO_TAGGED_SYSLOG: [
    '^<%{POSINT:syslog_pri|log.syslog.priority:int}>%{CISCOTIMESTAMP:timestamp}',
    optional(' %{SYSLOGHOST:sysloghost|host.hostname}'),
    ' ?: %%{CISCOTAG:ciscotag|cisco.asa.tag}:',
  ].join(''),
  CISCO_ACTION:
    'Built|Den(?:y|ied)|Dropping|Teardown|created|deleted|denied(?: by ACL)??|discarded|est-allowed|permitted|requested',
  CISCO_DIRECTION: '(?:[Ii]n|[Oo]ut)bound',
  CISCO_INTERVAL: '%{INT}-second interval|first hit',
  CISCO_XLATE_TYPE: 'dynamic|static',
  CISCO_REASON: anyOf(
    'DNS (?:Query|Response)',
    'Duplicate TCP SYN',
    'Failed to locate egress interface',
    'Invalid transport field',
    'No matching connection',
    raw`(?:%{WORD}\s*)*`,
  ),
  ...familyEditions((ecs) =>
    Object.assign({}, ...[failover, accessControl, connections, icmpErrors, tunnels, limits].map((part) => part(ecs))),
  ),
}
