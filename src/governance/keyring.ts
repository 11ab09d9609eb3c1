import { createCipheriv, createDecipheriv, createHash, createSecretKey, type KeyObject, randomBytes } from 'node:crypto'
import { FatalError } from '../support/errors.js'

const VERSION = 1
const CIPHER = 'aes-256-gcm'
const NONCE_AT = 5
const TEXT_AT = NONCE_AT + 12
const TAG_BYTES = 16

/** The bytes cannot be decrypted with the keys at hand. */
export class LockedError extends FatalError {}

export function missingKey(keyId: string): LockedError {
  return new LockedError(`the record is encrypted with key ${keyId}; add that key under encryption in the config`)
}

/** AES-256-GCM. A sealed value is a version byte, a 4-byte key id, the nonce, the ciphertext and the tag. */
export class Keyring {
  /** Derived from the key, so that there is no name to keep in step with it. */
  readonly activeId: string
  private readonly keys = new Map<string, KeyObject>()
  private readonly prefix: Buffer

  /** The first key seals. All of them open. */
  constructor(encodedKeys: readonly string[]) {
    for (const encoded of encodedKeys) {
      const key = Buffer.from(encoded, encoded.length === 64 ? 'hex' : 'base64')
      const id = createHash('sha256').update('lazaret key id').update(key).digest('hex').slice(0, 8)
      this.keys.set(id, createSecretKey(key))
    }
    this.activeId = [...this.keys.keys()][0]!
    this.prefix = Buffer.concat([Buffer.of(VERSION), Buffer.from(this.activeId, 'hex')])
  }

  /** `context` says whose bytes these are. Opening needs the same one, so values cannot be swapped between records. */
  seal(plain: Buffer, context: string): Buffer {
    const nonce = randomBytes(TEXT_AT - NONCE_AT)
    const cipher = createCipheriv(CIPHER, this.keys.get(this.activeId)!, nonce).setAAD(Buffer.from(context))
    return Buffer.concat([this.prefix, nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()])
  }

  open(sealed: Buffer, context: string): Buffer {
    if (sealed[0] !== VERSION || sealed.length < TEXT_AT + TAG_BYTES) throw damaged()
    const keyId = sealed.toString('hex', 1, NONCE_AT)
    const key = this.keys.get(keyId)
    if (key === undefined) throw missingKey(keyId)
    const decipher = createDecipheriv(CIPHER, key, sealed.subarray(NONCE_AT, TEXT_AT))
    decipher.setAAD(Buffer.from(context)).setAuthTag(sealed.subarray(-TAG_BYTES))
    try {
      return Buffer.concat([decipher.update(sealed.subarray(TEXT_AT, -TAG_BYTES)), decipher.final()])
    } catch {
      throw damaged()
    }
  }
}

function damaged(): LockedError {
  return new LockedError('the encrypted record has been damaged or altered; restore it from a backup')
}
