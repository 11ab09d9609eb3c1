import { allocateItems } from '../runtime/budget.js'
import { illegalArgument } from '../runtime/exceptions.js'
import { byte, JavaArray } from '../runtime/objects.js'
import { family, instanceOf, type JavaClass, methods, statics } from './declare.js'
import { isNamed, Named } from './named.js'

export class Charset extends Named {
  constructor(
    name: string,
    readonly encoding: BufferEncoding,
  ) {
    super('Charset', name)
  }
}

const ENCODINGS = { UTF_8: 'utf8', US_ASCII: 'ascii', ISO_8859_1: 'latin1', UTF_16LE: 'utf16le' } as const

function byteArray(bytes: Buffer): JavaArray {
  allocateItems(bytes.length)
  return new JavaArray('byte[]', Array.from(bytes, byte))
}

export function encodeText(text: string, { encoding }: Charset): JavaArray {
  return byteArray(Buffer.from(text, encoding))
}

export function decodeText(bytes: JavaArray, { encoding }: Charset): string {
  return bytes.buffer().toString(encoding)
}

/** Node skips what is not Base64, where Java refuses it. */
export function decodeBase64(text: string, kind = 'base64'): Buffer {
  const [, digits, padding] = (kind === 'base64' ? /^([A-Za-z\d+/]*)(={0,2})$/ : /^([\w-]*)(={0,2})$/).exec(text) ?? []
  if (digits === undefined || digits.length % 4 === 1 || (padding !== '' && text.length % 4 !== 0))
    throw illegalArgument('the text is not Base64')
  return Buffer.from(text, 'base64')
}

function encodeBase64({ name }: Named, bytes: JavaArray): string {
  const text = bytes.buffer().toString('base64')
  const padded = name.includes('unpadded') ? text.replaceAll('=', '') : text
  return name.includes('url') ? padded.replaceAll('+', '-').replaceAll('/', '_') : padded
}

export function byteClasses(): JavaClass[] {
  return [
    { name: 'Charset', test: instanceOf(Charset) },
    {
      name: 'StandardCharsets',
      constants: family(Object.keys(ENCODINGS) as (keyof typeof ENCODINGS)[], (name) => ({
        [`${name}():Charset`]: () => new Charset(name.replaceAll('_', '-'), ENCODINGS[name]),
      })),
    },
    {
      name: 'Base64',
      statics: statics({
        'getEncoder():Base64.Encoder': () => new Named('Base64.Encoder', 'base64'),
        'getUrlEncoder():Base64.Encoder': () => new Named('Base64.Encoder', 'base64url'),
        'getDecoder():Base64.Decoder': () => new Named('Base64.Decoder', 'base64'),
        'getUrlDecoder():Base64.Decoder': () => new Named('Base64.Decoder', 'base64url'),
      }),
    },
    {
      name: 'Base64.Encoder',
      test: isNamed('Base64.Encoder'),
      methods: methods<Named>()({
        'encodeToString(byte[]):String': encodeBase64,
        'withoutPadding():Base64.Encoder': ({ className, name }) => new Named(className, `${name} unpadded`),
      }),
    },
    {
      name: 'Base64.Decoder',
      test: isNamed('Base64.Decoder'),
      methods: methods<Named>()({ 'decode(String):byte[]': ({ name }, text) => byteArray(decodeBase64(text, name)) }),
    },
  ]
}
