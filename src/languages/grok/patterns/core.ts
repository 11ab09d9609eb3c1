import { anyOf, editions, type Family, optional, raw } from './family.js'

// These avoid atomic groups and nested repeats. The first cost V8 a capture each, and the second can run away.

const HEX = '[0-9A-Fa-f]'
const PATH_CHARACTERS = raw`\w!#$%&'()*+,./:;=@{}~\-`
const QUERY = raw`[${PATH_CHARACTERS}<>?|\[\]]*`
const MAILBOX_CHARACTER = raw`[\w!#$%&'*+/=?^{|}~\x60\-]`
const LABEL = '[0-9A-Za-z][0-9A-Za-z-]{0,62}'

const quotedBy = (mark: string): string => raw`${mark}[^${mark}\\]*(?:\\.[^${mark}\\]*)*${mark}`
const hexGroups = (size: number, count: number, mark: string): string =>
  `${HEX}{${size}}(?:${mark}${HEX}{${size}}){${count - 1}}`

/** What may follow the first `read` groups of an IPv6 address. Each group is read once, whatever the address's form. */
function ipv6After(read: number): string {
  const group = `${HEX}{1,4}`
  const octet = raw`(?:1\d\d|2[0-4]\d|25[0-5]|[1-9]?\d)`
  const ipv4 = raw`(?:${octet}(?:\.${octet}){3})`
  if (read === 7) return anyOf(group, ':')
  const embedded = read === 6 ? ipv4 : `${read === 5 ? '' : `(?::${group}){0,${5 - read}}`}:${ipv4}`
  const shortened = anyOf(`(?::${group}){1,${7 - read}}`, embedded, ':')
  return anyOf(`${group}:${ipv6After(read + 1)}`, read === 0 ? `:${shortened}` : shortened)
}

/** Each word in lower case, with a capital, and in capitals. */
function inAnyCase(words: string): string {
  const forms = (word: string): string => `[${word[0]!.toUpperCase()}${word[0]}]${word.slice(1)}|${word.toUpperCase()}`
  return words.split(' ').map(forms).join('|')
}

const MONTHS = anyOf(
  '[Jj](?:an(?:uary?)?|un[ei]?|ul[iy]?)',
  '[Ff]eb(?:ruary?)?',
  '[Mm](?:[aä]?r(?:ch|z)?|a[iy]?)',
  '[Aa](?:pr(?:il)?|ug(?:ust)?)',
  '[Ss]ep(?:tember)?',
  '[Oo][ck]?t(?:ober)?',
  '(?:[Nn]ov|[Dd]e[cz])(?:ember)?',
)

const text: Family = {
  WORD: raw`\b\w+\b`,
  NOTSPACE: raw`\S+`,
  SPACE: raw`\s*`,
  DATA: '.*?',
  GREEDYDATA: '.*',
  QUOTEDSTRING: raw`(?<!\\)${anyOf(...['"', "'", '`'].map(quotedBy))}`,
  QS: '%{QUOTEDSTRING}',
  USERNAME: raw`[\w.\-]+`,
  USER: '%{USERNAME}',
  EMAILLOCALPART: {
    legacy: raw`[A-Za-z][\w+,./:;<=\-]+`,
    ecs: raw`${MAILBOX_CHARACTER}{1,64}(?:\.${MAILBOX_CHARACTER}{1,62}){0,63}`,
  },
  EMAILADDRESS: '%{EMAILLOCALPART}@%{HOSTNAME}',
  UUID: `${HEX}{8}-${hexGroups(4, 3, '-')}-${HEX}{12}`,
  URN: raw`urn:[0-9A-Za-z][0-9A-Za-z-]{0,31}:(?:[\w!#$'()*+,./:;=?@\-]|%${HEX}{2})+`,
  LOGLEVEL: editions((ecs) =>
    inAnyCase(
      `${ecs ? 'info?(?:rmation)?' : 'info'} debug trace notice warn?(?:ing)? err?(?:or)? crit?(?:ical)? alert severe fatal emerg(?:ency)?`,
    ),
  ),
}

const numbers: Family = {
  INT: raw`[+-]?\d+`,
  POSINT: raw`\b[1-9]\d*\b`,
  NONNEGINT: raw`\b\d+\b`,
  BASE10NUM: raw`(?<![\d.+\-])[+-]?(?:\d+(?:\.\d+|(?!\.\d))|\.\d+)(?!\d)`,
  NUMBER: '%{BASE10NUM}',
  BASE16NUM: `(?<!${HEX})[+-]?(?:0x)?${HEX}+`,
  BASE16FLOAT: raw`\b(?<![.0-9A-Fa-f])[+-]?(?:0x)?(?:${HEX}+(?:\.${HEX}*)?|\.${HEX}+)\b`,
}

const PADDED_OCTET = raw`(?:\d\d?|[01]\d\d|2[0-4]\d|25[0-5])`

const network: Family = {
  IPV4: raw`(?<!\d)${Array(4).fill(PADDED_OCTET).join(raw`\.`)}(?!\d)`,
  IPV6: `${ipv6After(0)}(?:%.+)?`,
  IP: '%{IPV6}|%{IPV4}',
  HOSTNAME: raw`\b${LABEL}(?:\.${LABEL})*\.?`,
  IPORHOST: '%{IP}|%{HOSTNAME}',
  HOSTPORT: '%{IPORHOST}:%{POSINT}',
  CISCOMAC: hexGroups(4, 3, raw`\.`),
  WINDOWSMAC: hexGroups(2, 6, '-'),
  COMMONMAC: hexGroups(2, 6, ':'),
  MAC: '%{COMMONMAC}|%{WINDOWSMAC}|%{CISCOMAC}',
}

const paths: Family = {
  UNIXPATH: { legacy: raw`/(?:[\w!$%+,./:@~\-]|\\.)*`, ecs: raw`/[[:alnum:]_!$%+,./:@~\-]*` },
  WINPATH: raw`(?:[A-Za-z]+:|\\)\\[^*?]*`,
  PATH: '%{UNIXPATH}|%{WINPATH}',
  TTY: raw`/dev/(?:pts|tty)\w*/?\d+`,
  URIPROTO: raw`[A-Za-z][0-9A-Za-z+.\-]+`,
  URIHOST: `%{IPORHOST}${optional(':%{POSINT:port|}')}`,
  URIPATH: `/[${PATH_CHARACTERS}]*`,
  URIQUERY: QUERY,
  URIPARAM: { legacy: raw`\?${QUERY}`, ecs: raw`\?%{URIQUERY}` },
  URIPATHPARAM: '%{URIPATH}%{URIPARAM}?',
  URI: `%{URIPROTO}://${optional('%{USER}(?::[^@]*)?@')}%{URIHOST}?%{URIPATHPARAM}?`,
}

const times: Family = {
  YEAR: raw`\d\d(?:\d\d)?`,
  MONTH: raw`\b${MONTHS}\b`,
  MONTHNUM: '0?[1-9]|1[0-2]',
  MONTHNUM2: '0[1-9]|1[0-2]',
  MONTHDAY: raw`[12]\d|3[01]|0?[1-9]`,
  DAY: '(?:Mon|Fri|Sun)(?:day)?|Tue(?:sday)?|Wed(?:nesday)?|Thu(?:rsday)?|Sat(?:urday)?',
  HOUR: raw`[01]\d|2[0-3]|\d`,
  MINUTE: raw`[0-5]\d`,
  SECOND: raw`(?:[0-5]?\d|60)(?:[,.:]\d+)?`,
  TIME: raw`%{HOUR}:%{MINUTE}:%{SECOND}(?!\d)`,
  TZ: 'UTC|[ACEMP][DS]T',
  ISO8601_HOUR: raw`[01]\d|2[0-3]`,
  ISO8601_SECOND: '%{SECOND}',
  ISO8601_TIMEZONE: 'Z|[+-]%{HOUR}:?%{MINUTE}',
  TIMESTAMP_ISO8601: editions((ecs) => {
    const clock = `%{${ecs ? 'HOUR' : 'ISO8601_HOUR'}}:?%{MINUTE}${optional(':?%{SECOND}')}`
    return `%{YEAR}-%{MONTHNUM}-%{MONTHDAY}[ T]${clock}%{ISO8601_TIMEZONE}?`
  }),
  DATE_US: ['%{MONTHNUM}', '%{MONTHDAY}', '%{YEAR}'].join('[-/]'),
  DATE_EU: ['%{MONTHDAY}', '%{MONTHNUM}', '%{YEAR}'].join('[-./]'),
  DATE: '%{DATE_US}|%{DATE_EU}',
  DATESTAMP: '%{DATE}[ -]%{TIME}',
  DATESTAMP_RFC822: '%{DAY} %{MONTH} %{MONTHDAY} %{YEAR} %{TIME} %{TZ}',
  DATESTAMP_RFC2822: '%{DAY}, %{MONTHDAY} %{MONTH} %{YEAR} %{TIME} %{ISO8601_TIMEZONE}',
  DATESTAMP_OTHER: '%{DAY} %{MONTH} %{MONTHDAY} %{TIME} %{TZ} %{YEAR}',
  DATESTAMP_EVENTLOG: '%{YEAR}%{MONTHNUM2}%{MONTHDAY}%{HOUR}%{MINUTE}%{SECOND}',
  SYSLOGTIMESTAMP: '%{MONTH} +%{MONTHDAY} %{TIME}',
  HTTPDATE: '%{MONTHDAY}/%{MONTH}/%{YEAR}:%{TIME} %{INT}',
}

export const core: Family = { ...text, ...numbers, ...network, ...paths, ...times }
