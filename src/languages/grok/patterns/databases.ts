import { columns, editions, type Family, optional, orNone, raw } from './family.js'

function slowQuery(ecs: boolean): string {
  const counter = (name: string): string => `%{NONNEGINT:${name}|mongodb.profile.${name}:int}`
  const counters = ['ntoreturn', 'ntoskip', 'nscanned'].map((name) => `${ecs ? name : '%{WORD}'}:${counter(name)}`)
  const ending = ecs
    ? `.*? nreturned:${counter('nreturned')}.*? %{INT:mongodb.profile.duration:int}ms`
    : raw`.*nreturned:${counter('nreturned')}.{2,} (?<duration>\d+)ms`
  const namespace = columns('MONGO_WORDDASH', 'database|mongodb.database collection|mongodb.collection').join(raw`\.`)
  const query = '%{WORD}: %{MONGO_QUERY:query|mongodb.query.original}'
  return `%{WORD:|mongodb.profile.op} ${namespace} ${query} ${counters.join(' ')}${ending}`
}

function mongo3Log(ecs: boolean): string {
  const component = ecs ? orNone('%{MONGO3_COMPONENT:mongodb.component}') : '%{MONGO3_COMPONENT:component}'
  const context = optional(raw`\[%{DATA:context|mongodb.context}\]`)
  return `%{TIMESTAMP_ISO8601:timestamp} %{MONGO3_SEVERITY:severity|log.level} ${component}%{SPACE}${context} %{GREEDYDATA:message}`
}

function redisMonitor(ecs: boolean): string {
  const client = `%{IP:client|client.ip}:${ecs ? '%{POSINT:client.port:int}' : '%{NUMBER:port}'}`
  const command = raw`"%{WORD:command|redis.command.name}"\s?%{GREEDYDATA:params|redis.command.args}`
  return raw`%{NUMBER:timestamp} \[%{INT:database|redis.database.id} ${client}\] ${command}`
}

export const databases: Family = {
  MONGO_WORDDASH: raw`\b[\w\-]+\b`,
  MONGO_QUERY: raw`\{ .* \}(?= ntoreturn:)`,
  MONGO_LOG: raw`%{SYSLOGTIMESTAMP:timestamp} \[%{WORD:component|mongodb.component}\] %{GREEDYDATA:message}`,
  MONGO_SLOWQUERY: editions(slowQuery),
  MONGO3_SEVERITY: raw`\w`,
  MONGO3_COMPONENT: { legacy: orNone('%{WORD}'), ecs: '%{WORD}' },
  MONGO3_LOG: editions(mongo3Log),
  POSTGRESQL: [
    '%{DATESTAMP:timestamp}',
    '%{TZ:|event.timezone}',
    '%{DATA:user_id|user.name}',
    '%{GREEDYDATA:connection_id|postgresql.log.connection_id}',
    '%{POSINT:pid|process.pid:int}',
  ].join(' '),
  REDISTIMESTAMP: '%{MONTHDAY} %{MONTH} %{TIME}',
  REDISLOG: editions((ecs) => raw`\[%{POSINT:pid|process.pid:int}\] %{REDISTIMESTAMP:timestamp} \*${ecs ? '' : ' '}`),
  REDISMONLOG: editions(redisMonitor),
}
