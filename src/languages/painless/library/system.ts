import { copyBetween } from './arrays.js'
import { type JavaClass, statics } from './declare.js'
import { nowMillis } from './time/temporal.js'

export function systemClass(): JavaClass {
  return {
    name: 'System',
    statics: statics({
      'currentTimeMillis():long': nowMillis,
      'nanoTime():long': () => BigInt(nowMillis()) * 1_000_000n,
      'arraycopy(Array,int,Array,int,int)': copyBetween,
    }),
  }
}
