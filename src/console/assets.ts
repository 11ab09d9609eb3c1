import { readFile } from 'node:fs/promises'
import { HttpError, send } from '../listener/http.js'
import type { Exchange } from '../listener/listener.js'
import { packagePath } from '../support/package.js'

const TYPES: Record<string, string> = {
  html: 'text/html; charset=utf-8',
  js: 'text/javascript; charset=utf-8',
  css: 'text/css; charset=utf-8',
  svg: 'image/svg+xml',
  woff2: 'font/woff2',
}

/** A plain file name, so no path can lead out of the folder. */
const ASSET = /^\/(?:[a-z-]+\.(?:js|css|svg|woff2))?$/

/** No inline script or style, nothing from elsewhere, and no way for a string to become markup. */
export const PAGE_HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "font-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join('; '),
  'referrer-policy': 'same-origin',
}

export function isAsset(path: string): boolean {
  return ASSET.test(path)
}

export async function serveAsset({ path, response }: Exchange): Promise<void> {
  const name = path.slice(1) || 'index.html'
  const content = await readFile(packagePath(`dist/console/${name}`)).catch(() => {
    throw new HttpError(404, `the console has no file ${name}`)
  })
  send(response, 200, TYPES[name.split('.')[1]!]!, content)
}
