import type { Coordinates } from '../../record/origin.js'
import type { GroupView, RecordDetail, Stats } from '../../recovery/review.js'
import type { Preview, RecordView } from '../../recovery/views.js'
import { clipped, table } from '../table.js'
import { formatCount, printable } from '../terminal.js'

type Fact = [label: string, value: string | null | undefined | false]

function width(): number {
  return Math.max(80, process.stdout.columns || 160)
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`
}

function time(iso: string): string {
  return `${iso.slice(0, 19)}Z`
}

function facts(all: Fact[], indent = ''): string[] {
  return table(all.filter((fact): fact is [string, string] => Boolean(fact[1]))).map((line) => indent + line)
}

function stepText({ stage, tag, step }: Pick<GroupView, 'stage' | 'tag' | 'step'>, pipeline: string | null): string {
  return [stage, tag && `"${tag}"`, step && `at ${step}`, step && pipeline && `of ${pipeline}`]
    .filter(Boolean)
    .join(' ')
}

function sourceText(source: Coordinates): string {
  switch (source.type) {
    case 'file':
    case 'stdin':
      return `${source.type === 'file' ? source.path : 'standard input'}, line ${source.line}, byte ${source.offset}`
    case 'kafka':
      return `topic ${source.topic}, partition ${source.partition}, offset ${source.offset}`
    case 'http':
      return `request ${source.request}, item ${source.item}`
    case 'objects':
      return `item ${source.item}`
  }
}

function previewText(preview: Preview | null): string | undefined {
  return preview
    ? `${preview.encoding === 'hex' ? '(hex) ' : ''}${preview.text}${preview.truncated ? '…' : ''}`
    : undefined
}

export function groupLines(group: GroupView): string[] {
  const room = width() - 12
  const others = group.tenant_count - group.tenants.length
  const tenants = group.tenants.map(({ name, count }) => `${clipped(name, 32)} (${formatCount(count)})`).join(', ')
  const sample = previewText(group.sample.preview)
  const title = `${plural(group.count, 'record')}  ${group.failure_class} ${group.code}  group ${group.group}`
  return [
    printable(title + (group.came_back ? '  (back after a replay)' : '')),
    ...facts(
      [
        ['cause', clipped(group.cause, room)],
        ['step', stepText(group, group.pipeline)],
        ['tenants', tenants + (others > 0 ? ` and ${formatCount(others)} more` : '')],
        ['owner', group.owner],
        ['seen', `${time(group.first_seen)} to ${time(group.last_seen)}`],
        ['sample', group.sample.id],
        ['', sample && clipped(sample, room)],
        ['', group.sample.message !== group.cause && clipped(group.sample.message, room)],
      ],
      '  ',
    ),
  ]
}

export function listLines(records: readonly RecordView[]): string[] {
  const hasTenants = records.some(({ tenant }) => tenant !== null)
  const hasOutcomes = records.some(({ outcome }) => outcome !== null)
  const lines = table([
    [
      'ID',
      'FAILED',
      'STATE',
      'CLASS',
      ...(hasTenants ? ['TENANT'] : []),
      ...(hasOutcomes ? ['LAST REPLAY'] : []),
      'MESSAGE',
    ],
    ...records.map(({ id, failed_at, state, failure_class, tenant, outcome, message }) => [
      id,
      time(failed_at),
      state,
      failure_class,
      ...(hasTenants ? [clipped(tenant ?? '', 24)] : []),
      ...(hasOutcomes ? [clipped(outcome ?? '', 48)] : []),
      message,
    ]),
  ])
  const room = Math.max(width(), lines[0]!.length + 24)
  return lines.map((line) => clipped(line, room))
}

function payloadLines({ preview, revision, locked }: RecordDetail): string[] {
  if (preview === null) return [locked ? 'The payload is encrypted.' : 'There is no payload to show.']
  const notes = [plural(preview.size, 'byte'), revision > 0 && `revision ${revision}`, 'secrets hidden']
  const lines = previewText(preview)!.split(/\r?\n/)
  return [`Payload (${notes.filter(Boolean).join(', ')})`, ...lines.map((line) => `  ${printable(line)}`)]
}

export function detailLines(record: RecordDetail): string[] {
  const { target, copy, audit } = record
  const trail = audit.map(({ at, actor, action, outcome, pipeline_version, reason }) => [
    `  ${time(at)}`,
    actor,
    action,
    outcome,
    pipeline_version ?? '',
    reason ?? '',
  ])
  return [
    ...facts([
      ['id', record.id],
      ['event id', record.event_id !== record.id && record.event_id],
      ['state', record.state],
      ['failure', `${record.failure_class} ${record.code}`],
      ['message', record.message],
      ['step', stepText(record, record.failed_pipeline ?? record.pipeline)],
      ['pipeline', record.pipeline && `${record.pipeline}, version ${record.pipeline_version}`],
      ['group', record.group],
      ['tenant', record.tenant],
      ['owner', record.owner],
      ['source', sourceText(record.source)],
      [
        'target',
        target.index && [target.index, target.routing && `routing ${target.routing}`].filter(Boolean).join(', '),
      ],
      ['copy', copy && `${copy.id} in ${copy.index}`],
      ['received', record.received_at],
      ['replays', record.outcome && `${record.replay_count} (last outcome: ${record.outcome})`],
      ['key', previewText(record.key)],
      ...record.headers.map(({ name, value }): Fact => ['header', `${name}: ${previewText(value) ?? '(null)'}`]),
    ]),
    '',
    ...payloadLines(record),
    ...(trail.length === 0 ? [] : ['', 'Audit trail', ...table(trail)]),
  ]
}

export function statsLines(stats: Stats): string[] {
  const counts = (title: string, by: Record<string, number>): string[] =>
    table([[title, 'RECORDS'], ...Object.entries(by).map(([name, count]) => [name, formatCount(count)])], [1])
  if (stats.backlog === 0) return counts('STATE', stats.by_state)
  return [
    ...counts('STATE', stats.by_state),
    '',
    ...counts('UNRESOLVED', stats.by_class),
    '',
    `${plural(stats.groups, 'cause')}. The oldest unresolved record failed at ${time(stats.oldest_unreplayed_at!)}.`,
  ]
}
