import { isIPv6 } from 'node:net'
import { BROKEN_ESCAPE, percentDecode } from './percent-encoding.js'

/** A URI as `java.net.URI` or `java.net.URL` sees it. Unlike the web's `URL`, neither normalises anything. */
export interface UriParts {
  scheme: string | undefined
  userInfo: string | undefined
  host: string | undefined
  port: number | undefined
  path: string | undefined
  query: string | undefined
  fragment: string | undefined
}

const SECTIONS = /^(?:([^:/?#]*):)?(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/s
const SCHEME = /^[a-zA-Z][a-zA-Z\d+.-]*$/
const ILLEGAL = /[\0- "<>\\^`{|}\x7f-\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]/
const BRACKET = /[[\]]/
const SERVER = /^(?:([^@[\]]*)@)?(?:\[([^%\]]*)(%[\w.]+)?\]|([a-zA-Z\d.-]+))(?::(\d*))?$/
const IPV4 = /^(?:0*(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]\d|\d)(?:\.(?!$)|$)){4}$/
const BAD_HOST_NAME = /^[.-]|\.[.-]|-\.|-$|\.\d[^.]*\.?$/
const MAX_PORT = 2 ** 31 - 1

const decoded = (text: string | undefined): string | undefined => text && percentDecode(text)

/** An authority that names no server, such as one with an underscore, is legal and has no host. */
function readAuthority(authority: string, parts: UriParts): boolean {
  const [, userInfo, ipv6, zone = '', name, port] = SERVER.exec(authority) ?? []
  const isHost =
    ipv6 !== undefined ? isIPv6(ipv6) : name !== undefined && (!BAD_HOST_NAME.test(name) || IPV4.test(name))
  if (!isHost || Number(port) > MAX_PORT) return !BRACKET.test(authority) && !BROKEN_ESCAPE.test(authority)
  parts.userInfo = decoded(userInfo)
  parts.host = name ?? `[${ipv6}${zone}]`
  parts.port = port ? Number(port) : undefined
  return userInfo === undefined || !BROKEN_ESCAPE.test(userInfo)
}

function strictUri(text: string): UriParts | undefined {
  if (ILLEGAL.test(text)) return undefined
  const [, scheme, authority, path = '', query, fragment] = SECTIONS.exec(text)!
  if ((scheme !== undefined && !SCHEME.test(scheme)) || fragment?.includes('#')) return undefined
  const afterAuthority = authority === undefined ? text : text.slice(text.indexOf('//') + 2 + authority.length)
  if (BROKEN_ESCAPE.test(afterAuthority) || (authority === '' && afterAuthority === '')) return undefined
  const parts: UriParts = {
    scheme,
    userInfo: undefined,
    host: undefined,
    port: undefined,
    path: undefined,
    query: undefined,
    fragment: decoded(fragment),
  }
  const isOpaque = scheme !== undefined && authority === undefined && !path.startsWith('/')
  if (isOpaque) return path === '' && query === undefined ? undefined : parts
  if (BRACKET.test(path) || (authority && !readAuthority(authority, parts))) return undefined
  parts.path = decoded(path)
  parts.query = decoded(query)
  return parts
}

const URL_SCHEME = /^(?:https?|ftp|file)$/
const URL_SERVER = /^(?:([^@[\]]*)@)?(\[[^\]]*\]|[^@:[\]\0- "<>\\^`{|}\x7f]*)(?::(\+?\d+)?)?$/

/** Takes what the strict reading refuses, such as a space in the path, and decodes nothing. */
function lenientUrl(text: string): UriParts | undefined {
  const [, written = '', authority = '', path, query, fragment] = SECTIONS.exec(text.trim())!
  const scheme = written.toLowerCase()
  const [, userInfo, host, port] = URL_SERVER.exec(authority) ?? []
  if (!URL_SCHEME.test(scheme) || host === undefined || Number(port) > MAX_PORT) return undefined
  if (host.startsWith('[') && !isIPv6(host.slice(1, -1))) return undefined
  return { scheme, userInfo, host, port: port === undefined ? undefined : Number(port), path, query, fragment }
}

export function parseUri(text: string): UriParts | undefined {
  return strictUri(text) ?? lenientUrl(text)
}
