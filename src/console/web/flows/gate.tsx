import type { VNode } from 'preact'
import type { Gate } from '../../contract.js'
import { number, plural, sentence } from '../format.js'
import { Notice } from '../parts/states.js'
import { Text } from '../parts/text.js'

export function GateVerdict({ gate }: { gate: Gate }): VNode {
  const { file, total, failures } = gate.fixtures
  if (gate.state !== 'failing') return <Notice tone={gate.open ? 'good' : 'warning'}>{sentence(gate.message)}</Notice>
  return (
    <Notice tone="bad">
      {number(failures.length)} of {plural(total, 'fixture')} failed. Fix the pipeline on disk, then check again.
      <ul class="differences">
        {failures.map(({ name, line, differences }) => (
          <li>
            <strong>{name}</strong>{' '}
            <small>
              {file}:{line}
            </small>
            {differences.map(({ field, expected, actual }) => (
              <code>
                <Text>{`${field === null ? '' : `${field}\n`}expected  ${expected}\nactual    ${actual}`}</Text>
              </code>
            ))}
          </li>
        ))}
      </ul>
    </Notice>
  )
}
