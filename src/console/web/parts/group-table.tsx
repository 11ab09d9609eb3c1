import type { VNode } from 'preact'
import type { Group } from '../../contract.js'
import { dotted, number } from '../format.js'
import { href } from '../location.js'
import { Trend } from './charts.js'
import { Ago, CameBack, ClassBadge, Tenants } from './labels.js'
import { Text } from './text.js'

export function GroupTable({ groups, filter }: { groups: Group[]; filter?: URLSearchParams }): VNode {
  return (
    <table class="groups">
      <thead>
        <tr>
          <th>Cause</th>
          <th class="trend-column">Last 24 hours</th>
          <th class="count-column">Records</th>
          <th class="tenants-column">Tenants and owner</th>
          <th class="time-column">Last seen</th>
        </tr>
      </thead>
      <tbody>
        {groups.map((group) => (
          <tr key={group.group}>
            <td>
              <div class="line">
                <a class="row-link" href={href('records', { group: group.group }, filter)}>
                  {group.code}
                </a>
                <ClassBadge name={group.failure_class} />
                <CameBack group={group} />
                <small class="clipped">{dotted(group.stage, group.tag)}</small>
              </div>
              <div class="clipped muted">
                <Text>{group.sample.message}</Text>
              </div>
            </td>
            <td class="trend-column">
              <Trend values={group.trend} failureClass={group.failure_class} />
            </td>
            <td class="count-column">
              <strong>{number(group.count)}</strong>
            </td>
            <td class="tenants-column">
              <Tenants group={group} />
              <small class="clipped">{group.owner ?? 'No owner'}</small>
            </td>
            <td class="time-column">
              <Ago time={group.last_seen} />
              <small class="clipped">
                first <Ago time={group.first_seen} />
              </small>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  )
}
