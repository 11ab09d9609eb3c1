import { AuthError } from '../support/errors.js'
import { kafkajs } from './kafkajs.js'

/** The protocol's error codes that are acted on. */
export const CODE = {
  OFFSET_OUT_OF_RANGE: 1,
  UNKNOWN_TOPIC_OR_PARTITION: 3,
  MESSAGE_TOO_LARGE: 10,
  RECORD_LIST_TOO_LARGE: 18,
  ILLEGAL_GENERATION: 22,
  INCONSISTENT_GROUP_PROTOCOL: 23,
  UNKNOWN_MEMBER_ID: 25,
  INVALID_SESSION_TIMEOUT: 26,
  REBALANCE_IN_PROGRESS: 27,
  TOPIC_AUTHORIZATION_FAILED: 29,
  GROUP_AUTHORIZATION_FAILED: 30,
  CLUSTER_AUTHORIZATION_FAILED: 31,
  TOPIC_ALREADY_EXISTS: 36,
  INVALID_CONFIG: 40,
  POLICY_VIOLATION: 44,
  OUT_OF_ORDER_SEQUENCE_NUMBER: 45,
  DUPLICATE_SEQUENCE_NUMBER: 46,
  INVALID_PRODUCER_EPOCH: 47,
  UNKNOWN_PRODUCER_ID: 59,
  MEMBER_ID_REQUIRED: 79,
  INVALID_RECORD: 87,
} as const

export function isOneOf(code: number | undefined, ...names: (keyof typeof CODE)[]): boolean {
  return names.some((name) => CODE[name] === code)
}

export function isDenial(code: number): boolean {
  return isOneOf(code, 'TOPIC_AUTHORIZATION_FAILED', 'GROUP_AUTHORIZATION_FAILED', 'CLUSTER_AUTHORIZATION_FAILED')
}

export function codeName(code: number): string {
  return kafkajs.errors().errorCodes.find((known) => known.code === code)?.type ?? `error ${code}`
}

/** A broker's refusal of a request. */
export class Refusal extends Error {
  constructor(
    readonly errorCode: number,
    action: string,
  ) {
    super(`could not ${action} (${codeName(errorCode)})`)
  }
}

export function refusalCode(error: unknown): number | undefined {
  return error instanceof Refusal ? error.errorCode : undefined
}

export function refusal(code: number, action: string): Error {
  return isDenial(code)
    ? new AuthError(`Kafka does not let this account ${action} (${codeName(code)}); grant it the ACL`)
    : new Refusal(code, action)
}

export function check(code: number, action: string): void {
  if (code !== 0) throw refusal(code, action)
}
