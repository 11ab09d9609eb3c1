import type { z } from 'zod'
import type { DeadLetter } from '../record/dead-letter.js'
import { parseOptions } from '../support/parse-options.js'
import { Keyring, missingKey } from './keyring.js'
import { governanceSection } from './options.js'
import { type LabelFields, Redactor } from './redactor.js'

/** A dead letter as files, topics and the store hold it. */
export interface StoredLetter extends DeadLetter {
  /** Set when the payload, key, header values and message (then in base64) are encrypted. */
  keyId?: string
}

type Convert = (bytes: Buffer, context: string) => Buffer

function convertBytes(letter: DeadLetter, convert: Convert): Pick<DeadLetter, 'payload' | 'key' | 'headers'> {
  const { id, payload, key, headers } = letter
  return {
    payload: payload && convert(payload, `${id} payload`),
    key: key && convert(key, `${id} key`),
    headers: headers?.map(([name, value]) => [name, value && convert(value, `${id} header`)]),
  }
}

/** Redaction and encryption, as the config sets them. */
export class Protection {
  constructor(
    readonly redactor: Redactor,
    readonly keyring: Keyring | undefined,
  ) {}

  /** Makes letters fit to store. It redacts their messages in place, and with a key it returns encrypted copies. */
  protect(letters: readonly DeadLetter[]): readonly StoredLetter[] {
    this.redactor.messages(letters).forEach((message, i) => {
      letters[i]!.message = message
    })
    return this.keyring === undefined ? letters : letters.map((letter) => this.seal(letter))
  }

  /** Encrypts an open letter with the current key, if there is one. */
  seal(letter: DeadLetter): StoredLetter {
    const { keyring } = this
    if (keyring === undefined) return letter
    return {
      ...letter,
      ...convertBytes(letter, (bytes, context) => keyring.seal(bytes, context)),
      message: this.sealMessage(letter.message, letter.id),
      keyId: keyring.activeId,
    }
  }

  /** Gives the original bytes and the redacted message, or throws a `LockedError`. */
  open(stored: StoredLetter): DeadLetter {
    if (stored.keyId === undefined) return stored
    const { keyId, ...letter } = stored
    return {
      ...letter,
      ...convertBytes(letter, (bytes, context) => this.openBytes(bytes, context, keyId)),
      message: this.openMessage(stored, letter.id),
    }
  }

  sealBytes(bytes: Buffer, context: string): Buffer {
    return this.keyring?.seal(bytes, context) ?? bytes
  }

  /** Without a `keyId`, the bytes were never encrypted. */
  openBytes(bytes: Buffer, context: string, keyId: string | undefined): Buffer {
    if (keyId === undefined) return bytes
    if (this.keyring === undefined) throw missingKey(keyId)
    return this.keyring.open(bytes, context)
  }

  /** `id` is that of the record whose message this is. */
  sealMessage(message: string, id: string): string {
    return this.keyring?.seal(Buffer.from(message), `${id} message`).toString('base64') ?? message
  }

  openMessage({ message, keyId }: Pick<StoredLetter, 'message' | 'keyId'>, id: string): string {
    if (keyId === undefined) return message
    return this.openBytes(Buffer.from(message, 'base64'), `${id} message`, keyId).toString()
  }
}

/** With no options, it redacts the built-in kinds of secret and encrypts nothing. */
export function protectionOf(options: z.input<typeof governanceSection> & LabelFields = {}): Protection {
  const { redact, encryption } = parseOptions(governanceSection, {
    redact: options.redact,
    encryption: options.encryption,
  })
  const keyring = encryption && new Keyring([encryption.key, ...encryption.previous_keys])
  return new Protection(new Redactor(redact, options), keyring)
}
