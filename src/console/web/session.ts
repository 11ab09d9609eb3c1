import { createContext } from 'preact'
import { useContext } from 'preact/hooks'
import type { Session } from '../contract.js'

export const SessionContext = createContext<Session | undefined>(undefined)

/** This only greys out controls. The server is what refuses a viewer. */
export function useIsOperator(): boolean {
  return useContext(SessionContext)?.role === 'operator'
}
