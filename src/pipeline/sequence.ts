import { type Code, generate, joinCode, js } from '../support/codegen.js'
import { recover, unhandled } from './handlers.js'
import { type Probe, type ProcessorNode, thrownFailure } from './node.js'
import type { Step } from './processor.js'

/** In the generated code, `r` is the record, `s` the last signal and `o` the observer. */
function nodeCode(node: ProcessorNode, probe: Probe): Code {
  const mark = node.needsBudget ? js`${probe}.running = ${node};` : js``
  const run = js`
    ${node.stats}.count++
    try { s = o === undefined ? ${node.run}(r) : o.run(${node}, r) } catch (e) { s = ${thrownFailure}(e) }
    if (s !== undefined && (s = ${recover}(${node}, s, r)) !== undefined) return s;`
  if (node.condition === undefined) return js`${mark}${run}`
  return js`${mark}
    if ((s = ${node.condition}(r)) === true) { ${run} } else {
      if (o !== undefined) o.skipped?.(${node}, r, s)
      if (s !== false) return ${unhandled}(${node}, s)
    }`
}

/** V8 does not optimise very large functions, and it inlines only so much into each. */
const NODES_PER_FUNCTION = 8

/** Fuses nodes into straight-line code. Each call site then sees one target, so V8 can inline it. */
export function sequence(nodes: readonly ProcessorNode[], probe: Probe): Step {
  if (nodes.length <= NODES_PER_FUNCTION) {
    const body = joinCode(nodes.map((node) => nodeCode(node, probe)))
    return generate<Step>(js`function (r) { let s; const o = ${probe}.observer; ${body} }`)
  }
  const calls: Code[] = []
  for (let start = 0; start < nodes.length; start += NODES_PER_FUNCTION) {
    calls.push(js`${sequence(nodes.slice(start, start + NODES_PER_FUNCTION), probe)}(r) ?? `)
  }
  return generate<Step>(js`(r) => ${joinCode(calls)} undefined`)
}
