/** Writes the MaxMind DB format, as far as tests need it: IPv6 trees with 32-bit records. */
import { parseNetwork } from '../../src/support/ip-address.js'

function control(type, size) {
  const sizeBytes = size < 29 ? [] : [size - 29]
  const head = Math.min(size, 29)
  return Buffer.from(type < 8 ? [(type << 5) | head, ...sizeBytes] : [head, type - 7, ...sizeBytes])
}

function encode(value) {
  if (typeof value === 'string') return Buffer.concat([control(2, Buffer.byteLength(value)), Buffer.from(value)])
  if (typeof value === 'boolean') return control(14, Number(value))
  if (Array.isArray(value)) return Buffer.concat([control(11, value.length), ...value.map(encode)])
  if (typeof value === 'object') {
    return Buffer.concat([control(7, Object.keys(value).length), ...Object.entries(value).flat().map(encode)])
  }
  const isWhole = Number.isInteger(value) && value >= 0
  const bytes = Buffer.alloc(isWhole ? 4 : 8)
  if (isWhole) bytes.writeUInt32BE(value)
  else bytes.writeDoubleBE(value)
  return Buffer.concat([control(isWhole ? 6 : 3, bytes.length), bytes])
}

/** `entries` maps CIDR blocks that do not overlap to their data. */
export function mmdb(type, entries) {
  const nodes = [[]]
  let data = Buffer.alloc(0)
  for (const [block, entry] of Object.entries(entries)) {
    const { first } = parseNetwork(block)
    const isV4 = typeof first === 'number'
    const bits = (isV4 ? first % 2 ** 32 : first).toString(2).padStart(128, '0')
    const length = Number(block.split('/')[1]) + (isV4 ? 96 : 0)
    let node = nodes[0]
    for (const bit of bits.slice(0, length - 1)) {
      node[bit] ??= nodes.push([]) - 1
      node = nodes[node[bit]]
    }
    node[bits[length - 1]] = { offset: data.length }
    data = Buffer.concat([data, encode(entry)])
  }
  const tree = Buffer.alloc(nodes.length * 8)
  nodes
    .flatMap((node) => [node[0], node[1]])
    .forEach((link, i) => {
      tree.writeUInt32BE(typeof link === 'object' ? nodes.length + 16 + link.offset : (link ?? nodes.length), i * 4)
    })
  const metadata = {
    binary_format_major_version: 2,
    binary_format_minor_version: 0,
    build_epoch: 1,
    database_type: type,
    ip_version: 6,
    node_count: nodes.length,
    record_size: 32,
  }
  return Buffer.concat([
    tree,
    Buffer.alloc(16),
    data,
    Buffer.from('\xab\xcd\xefMaxMind.com', 'latin1'),
    encode(metadata),
  ])
}
