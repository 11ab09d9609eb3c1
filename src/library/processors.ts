// Generated from the options' declarations. Change those, then run `npm run docs`.
// biome-ignore-all format: generated
import type { Options } from './options.js'
import { builtInStage, type ProcessorStage } from './stages.js'

/** Adds one or more values to a list. A missing field becomes a list, and a single value becomes its first item. */
export const append: ProcessorStage<Options['append']> = builtInStage('append')
/** Turns a size such as `2kb` into a number of bytes. */
export const bytes: ProcessorStage<Options['bytes']> = builtInStage('bytes')
/** Computes the Community ID of a network flow, which is the same in both directions. */
export const communityId: ProcessorStage<Options['communityId']> = builtInStage('community_id')
/** Converts a value, or each item of a list, to another type. */
export const convert: ProcessorStage<Options['convert']> = builtInStage('convert')
/** Copies a field, with all that it holds, to another field. */
export const copy: ProcessorStage<Options['copy']> = builtInStage('copy')
/** Puts the cells of one CSV line into fields. Cells beyond the last field are ignored. */
export const csv: ProcessorStage<Options['csv']> = builtInStage('csv')
/** Reads a date and writes it as a timestamp. A date with no year is the latest such date when the record came. */
export const date: ProcessorStage<Options['date']> = builtInStage('date')
/** Sets `_index` to a date-math name, such as `<logs-{2026-09-11||/M{yyyy-MM-dd|UTC}}>`, which the server resolves. */
export const dateIndexName: ProcessorStage<Options['dateIndexName']> = builtInStage('date_index_name')
/** Splits text into fields at fixed delimiters, with no regular expression. */
export const dissect: ProcessorStage<Options['dissect']> = builtInStage('dissect')
/** Turns a key that holds dots into nested fields, which other processors can then reach. */
export const dotExpander: ProcessorStage<Options['dotExpander']> = builtInStage('dot_expander')
/** Drops the record on purpose. It is counted as dropped, and is neither written nor quarantined. */
export const drop: ProcessorStage<Options['drop']> = builtInStage('drop')
/** Copies the matching rows of a table into the record. The table is held in memory and refreshed in the background. */
export const enrich: ProcessorStage<Options['enrich']> = builtInStage('enrich')
/** Fails the record with a message of your own. Unless a handler takes the failure, it is quarantined. */
export const fail: ProcessorStage<Options['fail']> = builtInStage('fail')
/** Hashes fields. The result is Elasticsearch's, or OpenSearch's where `hash_method` is set or `fields` is not. */
export const fingerprint: ProcessorStage<Options['fingerprint']> = builtInStage('fingerprint')
/** Runs a processor on each item of a list or entry of a map, as `_ingest._value`. An entry's key is `_ingest._key`. */
export const foreach: ProcessorStage<Options['foreach']> = builtInStage('foreach')
/** Looks an IP address up in your own MaxMind database. An address that is not there changes nothing. */
export const geoip: ProcessorStage<Options['geoip']> = builtInStage('geoip')
/** Extracts fields from text with regular expressions that are built from named patterns. */
export const grok: ProcessorStage<Options['grok']> = builtInStage('grok')
/** Replaces each match of a regular expression in a string, or in each string in a list. */
export const gsub: ProcessorStage<Options['gsub']> = builtInStage('gsub')
/** Removes HTML tags from a string, or from each string in a list, and decodes its entities. */
export const htmlStrip: ProcessorStage<Options['htmlStrip']> = builtInStage('html_strip')
/** Elasticsearch's newer name for `geoip`. */
export const ipLocation: ProcessorStage<Options['ipLocation']> = builtInStage('ip_location')
/** Joins the items of a list into one string. */
export const join: ProcessorStage<Options['join']> = builtInStage('join')
/** Parses JSON text into a value, keeping the type and the digits of each number. */
export const json: ProcessorStage<Options['json']> = builtInStage('json')
/** Turns text such as `a=1 b=2` into fields. A key that occurs again collects its values in a list. */
export const kv: ProcessorStage<Options['kv']> = builtInStage('kv')
/** Turns a string, or each string in a list, to lower case. */
export const lowercase: ProcessorStage<Options['lowercase']> = builtInStage('lowercase')
/** Says whether traffic is `inbound`, `outbound`, `internal` or `external`. */
export const networkDirection: ProcessorStage<Options['networkDirection']> = builtInStage('network_direction')
/** Runs another of the named pipelines, and then goes on. */
export const callPipeline: ProcessorStage<Options['callPipeline']> = builtInStage('pipeline')
/** Hides the text that grok patterns match, leaving the name of the capture in its place. */
export const redact: ProcessorStage<Options['redact']> = builtInStage('redact')
/** Splits a host name into `domain`, `registered_domain`, `top_level_domain` and `subdomain`, by the Public Suffix List. */
export const registeredDomain: ProcessorStage<Options['registeredDomain']> = builtInStage('registered_domain')
/** Removes the named fields, or all but the named fields. */
export const remove: ProcessorStage<Options['remove']> = builtInStage('remove')
/** Removes top-level fields by name, where `*` stands for any text. */
export const removeByPattern: ProcessorStage<Options['removeByPattern']> = builtInStage('remove_by_pattern')
/** Moves a field to a new name. */
export const rename: ProcessorStage<Options['rename']> = builtInStage('rename')
/** Sends the record to another index or data stream, and skips all remaining processors. */
export const reroute: ProcessorStage<Options['reroute']> = builtInStage('reroute')
/** Runs a Painless script, which reads and changes the document through `ctx`. */
export const script: ProcessorStage<Options['script']> = builtInStage('script')
/** Sets a field to a value, a template or a copy of another field. */
export const set: ProcessorStage<Options['set']> = builtInStage('set')
/** Sorts a list whose items are all of one type: strings, booleans, integers or decimals. */
export const sort: ProcessorStage<Options['sort']> = builtInStage('sort')
/** Splits a string into a list. */
export const split: ProcessorStage<Options['split']> = builtInStage('split')
/** Skips the rest of this pipeline. The record is kept, and a pipeline that called this one goes on. */
export const terminate: ProcessorStage<Options['terminate']> = builtInStage('terminate')
/** Removes spaces and control characters from both ends of a string, or of each string in a list. */
export const trim: ProcessorStage<Options['trim']> = builtInStage('trim')
/** Turns a string, or each string in a list, to upper case. */
export const uppercase: ProcessorStage<Options['uppercase']> = builtInStage('uppercase')
/** Splits a URI into its scheme, domain, port, path, extension, query, fragment and user. */
export const uriParts: ProcessorStage<Options['uriParts']> = builtInStage('uri_parts')
/** Decodes `%XX` escapes and `+` in a string, or in each string in a list. */
export const urldecode: ProcessorStage<Options['urldecode']> = builtInStage('urldecode')
/** Finds the browser, operating system and device in a `User-Agent` header, with the regexes of uap-core. */
export const userAgent: ProcessorStage<Options['userAgent']> = builtInStage('user_agent')
