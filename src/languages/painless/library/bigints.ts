import { divisor } from '../runtime/arithmetic.js'

export function magnitude(value: bigint): bigint {
  return value < 0n ? -value : value
}

export function floorModulo(value: bigint, by: bigint): bigint {
  return ((value % divisor(by)) + by) % by
}

export function floorDivide(value: bigint, by: bigint): bigint {
  return (value - floorModulo(value, by)) / by
}
