import type { Fields } from '../../../record/value.js'
import type { Agent, Product } from './parser.js'

const UNKNOWN = 'Other'

function fullName({ name, version }: Product): string {
  return version.length === 0 ? name : `${name} ${version.join('.')}`
}

function deviceType(text: string, { os, device }: Agent): string {
  if (device?.name === 'Spider') return 'Robot'
  const system = os?.name ?? ''
  if (/iPad|Tablet|Kindle|Silk\/|PlayBook/.test(text) && !system.startsWith('Windows')) return 'Tablet'
  if (system === 'Android') return text.includes('Mozilla/') && !text.includes('Mobile') ? 'Tablet' : 'Phone'
  if (/iOS|Phone|Mobile|BlackBerry|Symbian|KaiOS|Firefox OS/.test(system)) return 'Phone'
  return /Windows|Mac OS|Linux|Ubuntu|Debian|Fedora|SUSE|Red Hat|CentOS|BSD|Chrome OS/.test(system)
    ? 'Desktop'
    : UNKNOWN
}

/** The Elastic Common Schema's `user_agent`. */
export function ecsShape(text: string, agent: Agent, withDeviceType: boolean): Fields {
  const { browser, os, device } = agent
  const hasOsVersion = os !== undefined && os.version.length > 0
  return {
    name: browser?.name ?? UNKNOWN,
    original: text,
    os: os && (hasOsVersion ? { name: os.name, version: os.version.join('.'), full: fullName(os) } : { name: os.name }),
    device: { name: device?.name ?? UNKNOWN, ...(withDeviceType && { type: deviceType(text, agent) }) },
    version: browser?.version.join('.') || undefined,
  }
}

/** What the engines write with `ecs: false`. */
export function flatShape({ browser, os, device }: Agent): Fields {
  const [major, minor, patch, build] = browser?.version ?? []
  return {
    name: browser?.name ?? UNKNOWN,
    major,
    minor,
    patch,
    build,
    os: os === undefined ? UNKNOWN : fullName(os),
    os_name: os?.name ?? UNKNOWN,
    os_major: os?.version[0],
    os_minor: os?.version[1],
    device: device?.name ?? UNKNOWN,
  }
}
