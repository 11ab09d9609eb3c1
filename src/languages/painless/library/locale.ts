import { type DateLocale, ENGLISH, localeOf } from '../../dates/locale.js'
import { family, instanceOf, type JavaClass, statics } from './declare.js'
import { Named } from './named.js'

export class Locale extends Named {
  readonly dates: DateLocale

  constructor(tag: string) {
    super('Locale', tag.replace('-', '_'))
    this.dates = localeOf(tag) ?? ENGLISH
  }
}

const LOCALES = {
  ROOT: '',
  ENGLISH: 'en',
  US: 'en-US',
  UK: 'en-GB',
  FRENCH: 'fr',
  FRANCE: 'fr-FR',
  GERMAN: 'de',
  GERMANY: 'de-DE',
  ITALIAN: 'it',
  JAPANESE: 'ja',
}

export function localeClass(): JavaClass {
  return {
    name: 'Locale',
    test: instanceOf(Locale),
    constants: family(Object.keys(LOCALES) as (keyof typeof LOCALES)[], (name) => ({
      [`${name}():Locale`]: () => new Locale(LOCALES[name]),
    })),
    statics: statics({
      'new(String):Locale': (language) => new Locale(language),
      'new(String,String):Locale': (language, country) => new Locale(`${language}-${country}`),
      'forLanguageTag(String):Locale': (tag) => new Locale(tag),
      'getDefault():Locale': () => new Locale('en'),
    }),
  }
}
