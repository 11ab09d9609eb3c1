import { z } from 'zod'
import { defineProcessor, type Step } from '../../pipeline/processor.js'
import { failed, quoted } from '../../record/failure.js'
import { type Field, field } from '../../record/field.js'
import { under } from '../../support/errors.js'
import { lazyPackage } from '../../support/lazy.js'
import { sourceField, withString } from '../reading.js'

const tldts = lazyPackage<typeof import('tldts')>('tldts')

export const registeredDomainProcessor = defineProcessor({
  name: 'registered_domain',
  summary:
    'Splits a host name into `domain`, `registered_domain`, `top_level_domain` and `subdomain`, by the Public Suffix List.',
  options: z.object({
    field: sourceField,
    target_field: z.string().default('').describe('The object that gets the parts. By default, the document itself.'),
    ignore_missing: z.boolean().default(true).describe('Do nothing when `field` is missing or has no known suffix.'),
  }),
  create(options): Step {
    const { parse } = tldts()
    const prefix = options.target_field === '' ? '' : `${options.target_field}.`
    const target = (name: string): Field => under(['target_field'], () => field(prefix + name))
    const whole = target('domain')
    const registered = target('registered_domain')
    const topLevel = target('top_level_domain')
    const below = target('subdomain')
    return withString(options, (name, record) => {
      const host = name.toLowerCase().replace(/\.$/, '')
      const { isIcann, domain, publicSuffix, subdomain } = parse(host, { extractHostname: false })
      if (!isIcann) {
        return options.ignore_missing
          ? undefined
          : failed('InvalidDomain', `${quoted(name)} has no known public suffix`)
      }
      return (
        whole.set(record, name) ??
        (domain ? registered.set(record, domain) : undefined) ??
        topLevel.set(record, publicSuffix) ??
        (subdomain ? below.set(record, subdomain) : undefined)
      )
    })
  },
})
