import { anyOf, onlyIn, raw } from './family.js'

/** The cells of each kind of line. One that ends in `*` takes the rest of the line, and one in `#` is a number. */
const EVENTS = {
  CURRENT_HOST_STATE: 'hostname state statetype statecode message*',
  CURRENT_SERVICE_STATE: 'hostname service state statetype statecode message*',
  HOST_ALERT: 'hostname state statelevel attempt# message*',
  HOST_DOWNTIME_ALERT: 'hostname state comment*',
  HOST_EVENT_HANDLER: 'hostname state statelevel event_handler_name',
  HOST_FLAPPING_ALERT: 'hostname state message*',
  HOST_NOTIFICATION: 'notifyname hostname state contact message*',
  PASSIVE_HOST_CHECK: 'hostname state comment*',
  PASSIVE_SERVICE_CHECK: 'hostname service state comment*',
  SERVICE_ALERT: 'hostname service state statelevel attempt# message*',
  SERVICE_DOWNTIME_ALERT: 'hostname service state comment*',
  SERVICE_EVENT_HANDLER: 'hostname service state statelevel event_handler_name',
  SERVICE_FLAPPING_ALERT: 'hostname service state message*',
  SERVICE_NOTIFICATION: 'notifyname hostname service state contact message*',
  TIMEPERIOD_TRANSITION: 'service unknown1 unknown2',
}

const SWITCHES = {
  HOST_CHECK: 'hostname',
  HOST_NOTIFICATIONS: 'hostname*',
  HOST_SVC_NOTIFICATIONS: 'hostname*',
  SVC_CHECK: 'hostname service',
  SVC_NOTIFICATIONS: 'hostname service*',
}

function cells(names: string): string {
  const cell = (name: string): string =>
    `%{${name.endsWith('*') ? 'GREEDYDATA' : name.endsWith('#') ? 'NUMBER' : 'DATA'}:nagios_${name.replace(/\W/, '')}}`
  return names.split(' ').map(cell).join(';')
}

function definitions(): Record<string, string> {
  const words: Record<string, string> = {
    NAGIOS_TYPE_EXTERNAL_COMMAND: 'EXTERNAL COMMAND',
    NAGIOS_EC_SCHEDULE_SERVICE_DOWNTIME: 'SCHEDULE_SERVICE_DOWNTIME',
  }
  const lines: Record<string, string> = { NAGIOS_WARNING: 'Warning:%{SPACE}%{GREEDYDATA:nagios_message}' }
  for (const [event, names] of Object.entries(EVENTS)) {
    words[`NAGIOS_TYPE_${event}`] = event.replaceAll('_', ' ')
    lines[`NAGIOS_${event}`] = `%{NAGIOS_TYPE_${event}:nagios_type}: ${cells(names)}`
  }
  const addCommand = (command: string, values: string): void => {
    words[`NAGIOS_EC_${command}`] = command
    lines[`NAGIOS_EC_LINE_${command}`] =
      `%{NAGIOS_TYPE_EXTERNAL_COMMAND:nagios_type}: %{NAGIOS_EC_${command}:nagios_command};${values}`
  }
  for (const [subject, names] of Object.entries(SWITCHES)) {
    for (const verb of ['ENABLE', 'DISABLE']) addCommand(`${verb}_${subject}`, cells(names))
  }
  addCommand('PROCESS_HOST_CHECK_RESULT', cells('hostname state check_result*'))
  addCommand('PROCESS_SERVICE_CHECK_RESULT', cells('hostname service state check_result*'))
  addCommand(
    'SCHEDULE_HOST_DOWNTIME',
    `${cells('hostname start_time# end_time# fixed# trigger_id# duration#')};%{DATA:author};%{DATA:comment}`,
  )
  return {
    ...words,
    ...lines,
    NAGIOSTIME: raw`\[%{NUMBER:nagios_epoch}\]`,
    NAGIOSLOGLINE: `%{NAGIOSTIME} ${anyOf(...Object.keys(lines).map((name) => `%{${name}}`))}`,
  }
}

export const nagios = onlyIn('legacy', definitions())
