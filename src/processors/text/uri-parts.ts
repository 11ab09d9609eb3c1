import { z } from 'zod'
import { defineProcessor, type Step } from '../../pipeline/processor.js'
import { failed, quoted } from '../../record/failure.js'
import type { Fields } from '../../record/value.js'
import { fieldOption } from '../field-options.js'
import { ignoreMissing, sourceField, withString } from '../reading.js'
import { parseUri, type UriParts } from './uri.js'

/** As in Elasticsearch, `scheme` and `domain` are always there, if only as null. */
function urlFields({ scheme, userInfo, host, port, path, query, fragment }: UriParts): Fields {
  const url: Fields = { scheme: scheme ?? null, domain: host ?? null }
  if (path !== undefined) {
    url.path = path
    const lastSlash = path.lastIndexOf('/')
    const lastDot = path.lastIndexOf('.')
    if (lastSlash >= 0 && lastDot > lastSlash) url.extension = path.slice(lastDot + 1)
  }
  if (port !== undefined) url.port = port
  if (query !== undefined) url.query = query
  if (fragment !== undefined) url.fragment = fragment
  if (userInfo === undefined) return url
  url.user_info = userInfo
  const colon = userInfo.indexOf(':')
  if (colon >= 0) {
    url.username = userInfo.slice(0, colon)
    url.password = userInfo.slice(colon + 1)
  }
  return url
}

export const uriPartsProcessor = defineProcessor({
  name: 'uri_parts',
  summary: 'Splits a URI into its scheme, domain, port, path, extension, query, fragment and user.',
  options: z.object({
    field: sourceField,
    target_field: z.string().default('url').describe('Where the parts go. It replaces what is there.'),
    keep_original: z.boolean().default(true).describe('Copy the whole URI to `original` among the parts.'),
    remove_if_successful: z.boolean().default(false).describe('Remove `field` once it has been split.'),
    ignore_missing: ignoreMissing,
  }),
  create(options): Step {
    const target = fieldOption(options, 'target_field')
    const removes = options.remove_if_successful && options.field !== options.target_field
    const source = fieldOption(options, 'field')
    return withString(options, (text, record) => {
      const parts = parseUri(text)
      if (parts === undefined) return failed('InvalidUri', `unable to parse URI ${quoted(text)}`)
      const url = urlFields(parts)
      if (options.keep_original) url.original = text
      if (removes) source.remove(record)
      return target.set(record, url)
    })
  },
})
