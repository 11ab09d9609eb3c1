import { truncateToLong } from '../runtime/casts.js'
import { JavaException } from '../runtime/exceptions.js'
import { floorDivide, floorModulo } from './bigints.js'
import { family, type JavaClass, statics } from './declare.js'

const OF_ONE = [
  'abs',
  'acos',
  'asin',
  'atan',
  'cbrt',
  'ceil',
  'cos',
  'cosh',
  'exp',
  'expm1',
  'floor',
  'log',
  'log10',
  'log1p',
  'sin',
  'sinh',
  'sqrt',
  'tan',
  'tanh',
] as const
const OF_TWO = ['atan2', 'hypot', 'max', 'min'] as const

function roundToEven(value: number): number {
  const rounded = Math.round(value)
  return Math.abs(value % 1) === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded
}

/** V8's `pow` can miss a whole power of ten by one bit, and pipelines scale by those. */
function power(base: number, exponent: number): number {
  return base === 10 && Number.isInteger(exponent) && Math.abs(exponent) < 400
    ? Number(`1e${exponent}`)
    : base ** exponent
}

/** Painless has only the forms that take doubles, so `Math.max(1, 2)` is `2.0`. */
export function mathClasses(): JavaClass[] {
  const members = {
    constants: statics({ 'PI():double': () => Math.PI, 'E():double': () => Math.E }),
    statics: {
      ...family(OF_ONE, (name) => ({ [`${name}(double):double`]: Math[name] })),
      ...family(OF_TWO, (name) => ({ [`${name}(double,double):double`]: Math[name] })),
      ...statics({
        'pow(double,double):double': power,
        'round(double):long': (value) => truncateToLong(Math.round(value)),
        'rint(double):double': roundToEven,
        'signum(double):double': Math.sign,
        'random():double': Math.random,
        'toDegrees(double):double': (radians) => radians * (180 / Math.PI),
        'toRadians(double):double': (degrees) => degrees * (Math.PI / 180),
        'floorMod(long,long):long': (value, by) => floorModulo(BigInt(value), BigInt(by)),
        'floorDiv(long,long):long': (value, by) => BigInt.asIntN(64, floorDivide(BigInt(value), BigInt(by))),
        'toIntExact(long):int': (value) => {
          if (typeof value === 'number' && (value | 0) === value) return value
          throw new JavaException('ArithmeticException', 'integer overflow')
        },
      }),
    },
  }
  return [
    { name: 'Math', ...members },
    { name: 'StrictMath', ...members },
  ]
}
