import { anyOf, editions, type Family, optional, orNone, raw } from './family.js'

const HOST = '%{SYSLOGHOST:logsource|host.hostname}'

/** The time at the start of a syslog line, in the traditional form or in ISO 8601. */
export function eitherTimestamp(legacyName: string): string {
  return anyOf(`%{SYSLOGTIMESTAMP:${legacyName}|timestamp}`, '%{TIMESTAMP_ISO8601:timestamp8601|timestamp}')
}

function rfc5424Header(ecs: boolean): string {
  const token = (names: string): string => orNone(`%{SYSLOG5424PRINTASCII:${names}}`)
  return [
    '%{SYSLOG5424PRI}%{NONNEGINT:syslog5424_ver|system.syslog.version}',
    orNone('%{TIMESTAMP_ISO8601:syslog5424_ts|timestamp}'),
    orNone('%{IPORHOST:syslog5424_host|host.hostname}'),
    token('syslog5424_app|process.name'),
    ecs ? orNone('%{POSINT:process.pid:int}') : token('syslog5424_proc'),
    token('syslog5424_msgid|event.code'),
    `${orNone('%{SYSLOG5424SD:syslog5424_sd|system.syslog.structured_data}')}?`,
  ].join(' +')
}

export const syslog: Family = {
  PROG: raw`[!-Z\\^-~]+`,
  SYSLOGPROG: `%{PROG:program|process.name}${optional(raw`\[%{POSINT:pid|process.pid:int}\]`)}`,
  SYSLOGHOST: '%{IPORHOST}',
  SYSLOGFACILITY: '<%{NONNEGINT:facility|log.syslog.facility.code:int}.%{NONNEGINT:priority|log.syslog.priority:int}>',
  SYSLOGBASE: `%{SYSLOGTIMESTAMP:timestamp}${optional(' %{SYSLOGFACILITY}')} ${HOST} %{SYSLOGPROG}:`,
  SYSLOGBASE2: editions((ecs) =>
    [
      eitherTimestamp('timestamp'),
      optional(' %{SYSLOGFACILITY}'),
      ecs ? optional(` ${HOST}`) : ` ${HOST}+`,
      optional(' %{SYSLOGPROG}:'),
    ].join(''),
  ),
  SYSLOGLINE: '%{SYSLOGBASE2} %{GREEDYDATA:message}',
  SYSLOGPAMSESSION: [
    '%{SYSLOGBASE}',
    raw`(?=%{GREEDYDATA:message})%{WORD:pam_module|system.auth.pam.module}\(%{DATA:pam_caller|system.auth.pam.origin}\):`,
    'session %{WORD:pam_session_state|system.auth.pam.session_state}',
    `for user %{USERNAME:username|user.name}${optional(' by %{GREEDYDATA:pam_by|}')}`,
  ].join(' '),
  CRON_ACTION: '[ A-Z]+',
  CRONLOG: raw`%{SYSLOGBASE} \(%{USER:user|user.name}\) %{CRON_ACTION:action|system.cron.action} \(%{DATA:message}\)`,
  SYSLOG5424PRINTASCII: raw`[\x21-\x7e]+`,
  SYSLOG5424PRI: '<%{NONNEGINT:syslog5424_pri|log.syslog.priority:int}>',
  SYSLOG5424SD: raw`\[%{DATA}\]+`,
  SYSLOG5424BASE: editions(rfc5424Header),
  SYSLOG5424LINE: '%{SYSLOG5424BASE} +%{GREEDYDATA:syslog5424_msg|message}',
}
