import type { ComponentChildren, VNode } from 'preact'
import type { FailureClass, Group, State } from '../../contract.js'
import { age, CLASS_NAMES, moment, number, STATE_NAMES } from '../format.js'
import { Icon } from './icon.js'
import { Text } from './text.js'

const TENANTS_SHOWN = 2

export function ClassBadge({ name }: { name: FailureClass }): VNode {
  return (
    <span class="badge" data-class={name}>
      {CLASS_NAMES[name]}
    </span>
  )
}

export function StateBadge({ name }: { name: State }): VNode {
  return (
    <span class="state" data-state={name}>
      {STATE_NAMES[name]}
    </span>
  )
}

export function CameBack({ group }: { group: Group }): VNode | null {
  if (!group.came_back) return null
  return (
    <span
      class="badge came-back"
      title={`New records have failed since the replay at ${moment(group.last_replayed_at!)}`}
    >
      <Icon name="replay" />
      Came back
    </span>
  )
}

export function Ago({ time }: { time: string }): VNode {
  return (
    <time dateTime={time} title={moment(time)}>
      {age(time)} ago
    </time>
  )
}

export function Tenants({ group }: { group: Group }): VNode {
  const tenants = group.tenants.slice(0, TENANTS_SHOWN)
  if (tenants.length === 0) return <span class="faint">None</span>
  return (
    <span class="chips">
      {tenants.map(({ name, count }) => (
        <span class="chip" title={`${name}: ${number(count)}`}>
          <Text>{name}</Text>
        </span>
      ))}
      {group.tenant_count > tenants.length && <small>+{number(group.tenant_count - tenants.length)}</small>}
    </span>
  )
}

export type Fact = [label: string, value: ComponentChildren]

/** Facts without a value are left out. */
export function Facts({ facts, across }: { facts: Fact[]; across?: boolean }): VNode {
  return (
    <dl class={across ? 'facts across' : 'facts'}>
      {facts
        .filter(([, value]) => value !== null && value !== undefined)
        .map(([label, value]) => (
          <div>
            <dt>
              <Text>{label}</Text>
            </dt>
            <dd>{typeof value === 'string' ? <Text>{value}</Text> : value}</dd>
          </div>
        ))}
    </dl>
  )
}
