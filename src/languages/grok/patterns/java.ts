import { anyOf, type Family, optional, raw } from './family.js'

const IDENTIFIER = raw`[A-Za-z_$][\w$]*`
const CLASS = '%{JAVACLASS:class|java.log.origin.class.name}'
const METHOD = '%{JAVAMETHOD:log.origin.function}'
const MESSAGE = '%{JAVALOGMESSAGE:logmessage|message}'
const CLOCK = '%{HOUR}:%{MINUTE}:%{SECOND}'
const LOOSE_CLOCK = CLOCK.replaceAll(':', ':?')

const barredLog = (time: string): string =>
  raw`%{${time}:timestamp} \| %{LOGLEVEL:level|log.level} \| ${CLASS} - ${MESSAGE}`

export const java: Family = {
  JAVACLASS: raw`${IDENTIFIER}(?:\.${IDENTIFIER})*`,
  JAVAFILE: raw`[\w $.\-]+`,
  JAVAMETHOD: anyOf(IDENTIFIER, '<init>', '<clinit>'),
  JAVATHREAD: raw`[A-Z][A-Z]-Processor\d+`,
  JAVALOGMESSAGE: '.*',
  JAVASTACKTRACEPART: {
    legacy: raw`%{SPACE}at ${CLASS}\.(?<method>%{JAVAMETHOD}|%{WORD})\(%{JAVAFILE:file}${optional(':%{NUMBER:line}')}\)`,
    ecs: raw`%{SPACE}at ${CLASS}\.${METHOD}\(%{JAVAFILE:log.origin.file.name}${optional(':%{INT:log.origin.file.line:int}')}\)`,
  },
  CATALINA7_DATESTAMP: { ecs: `%{MONTH} %{MONTHDAY}, %{YEAR} ${CLOCK} [AP]M` },
  CATALINA8_DATESTAMP: { ecs: `%{MONTHDAY}-%{MONTH}-%{YEAR} ${CLOCK}` },
  CATALINA_DATESTAMP: {
    legacy: `%{MONTH} %{MONTHDAY}, 20%{YEAR} ${LOOSE_CLOCK} [AP]M`,
    ecs: '%{CATALINA8_DATESTAMP}|%{CATALINA7_DATESTAMP}',
  },
  CATALINA7_LOG: {
    ecs: raw`%{CATALINA7_DATESTAMP:timestamp} ${CLASS}${optional(` ${METHOD}`)}\s*${optional('%{LOGLEVEL:log.level}:')} ${MESSAGE}`,
  },
  CATALINA8_LOG: {
    ecs: raw`%{CATALINA8_DATESTAMP:timestamp} %{LOGLEVEL:log.level} \[%{DATA:java.log.origin.thread.name}\] ${CLASS}\.${METHOD}? ${MESSAGE}`,
  },
  CATALINALOG: {
    legacy: `%{CATALINA_DATESTAMP:timestamp} ${CLASS} ${MESSAGE}`,
    ecs: '%{CATALINA8_LOG}|%{CATALINA7_LOG}',
  },
  TOMCAT7_LOG: { ecs: '%{CATALINA7_LOG}' },
  TOMCAT8_LOG: { ecs: '%{CATALINA8_LOG}' },
  TOMCATLEGACY_DATESTAMP: { ecs: `%{YEAR}-%{MONTHNUM}-%{MONTHDAY} ${CLOCK}${optional(' %{ISO8601_TIMEZONE}')}` },
  TOMCATLEGACY_LOG: { ecs: barredLog('TOMCATLEGACY_DATESTAMP') },
  TOMCAT_DATESTAMP: {
    legacy: `20%{YEAR}-%{MONTHNUM}-%{MONTHDAY} ${LOOSE_CLOCK} %{ISO8601_TIMEZONE}`,
    ecs: '%{CATALINA_DATESTAMP}|%{TOMCATLEGACY_DATESTAMP}',
  },
  TOMCATLOG: { legacy: barredLog('TOMCAT_DATESTAMP'), ecs: '%{TOMCAT8_LOG}|%{TOMCAT7_LOG}|%{TOMCATLEGACY_LOG}' },
  MAVEN_VERSION: raw`(?:\d+\.){0,2}(?:\d+|\*)${optional('[-.](?:SNAPSHOT|RELEASE)')}`,
}
