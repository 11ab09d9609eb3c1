// Generated from the options' declarations. Change those, then run `npm run docs`.
// biome-ignore-all format: generated
import type { Protection } from '../governance/protection.js'
import type { Processor } from '../pipeline/processor.js'
import type { StageContext, StageFunction } from '../stages/custom/call.js'
import type { Logger } from '../support/log.js'

type SourceOptions = {
  /** The field that gives `_id` where the pipeline sets none. A list makes one id of several fields. */
  id_field?: string | string[] | undefined
  /** The field that names the tenant, for rules, retries, metrics and triage. */
  tenant_field?: string | undefined
  /** Holds checkpoints, dead letters and the default recovery store. Default: `".lazaret"`. */
  data_dir?: string | undefined
  /** How many batches of about 64 KB each stream buffers. A stage with regexes or loops holds about four more. Default: `2`. */
  high_water_mark?: number | undefined
  /** `_index` as the pipeline first sees it. */
  index?: string | undefined
  /** A logger such as pino. By default, warnings and errors go to standard error. */
  log?: Logger | undefined
}

type FramingOptions = {
  /** `lines`: the text becomes `message`. `json`: one object per record. Default: `"lines"`. */
  format?: "lines" | "json" | undefined
  /** Joins lines into one record, as for stack traces. */
  multiline?: {
    /** A line that matches starts a record. Other lines join the one before. */
    start?: string | undefined
    /** A line that matches joins the one before. Other lines start a record. */
    continues?: string | undefined
    /** When following, a record is complete after this long with no new line. Default: `"2s"`. */
    timeout?: number | string | undefined
  } | undefined
  /** A larger record is quarantined without being parsed, with all its bytes. Default: `"10mb"`. */
  max_record_size?: number | string | undefined
}

type KafkaConnection = {
  /** One or more brokers, as `host:port`. */
  brokers: string | string[]
  /** `true` for TLS, or the certificates to use for it. */
  tls?: boolean | {
    /** A PEM file with the certificate authority to trust. */
    ca?: string | undefined
    /** A PEM file with the client certificate, with `key`. */
    certificate?: string | undefined
    /** A PEM file with the key of the client certificate. */
    key?: string | undefined
  } | undefined
  /** The SASL credentials. */
  sasl?: {
    /** How to log in. */
    mechanism: "plain" | "scram-sha-256" | "scram-sha-512" | "oauthbearer"
    /** The account, or the OAuth client id. */
    username: string
    /** Its password, or the client secret. */
    password: string
    /** For `oauthbearer`: the token endpoint. */
    token_url?: string | undefined
    /** For `oauthbearer`: the scopes to ask for, with spaces between. */
    scope?: string | undefined
    /** For `oauthbearer`: SASL extensions that the brokers ask for, by names of letters only. */
    extensions?: Record<string, string> | undefined
  } | undefined
  /** The name in the logs and quotas of brokers. `lazaret` by default. */
  client_id?: string | undefined
  /** The limit for one request to a broker. 30s by default. */
  timeout?: number | string | undefined
}

type ClusterOptions = {
  /** A node, or a list of nodes to share the requests. */
  url?: string | string[] | undefined
  /** An Elastic Cloud deployment, in place of `url`. */
  cloud_id?: string | undefined
  /** For basic authentication, with `password`. */
  username?: string | undefined
  /** For basic authentication. */
  password?: string | undefined
  /** An encoded API key. */
  api_key?: string | undefined
  /** A PEM file with the certificate authority to trust. */
  ca?: string | undefined
  /** Compress request bodies. Default: `false`. */
  gzip?: boolean | undefined
  /** The limit for one request, with all of its response. Default: `"60s"`. */
  timeout?: number | string | undefined
}

type AvroOptions = {
  /** An `.avsc` file, for records that are bare Avro with no framing. */
  schema?: string | undefined
  /** The registry, or just its URL, for records in Confluent framing. */
  registry?: {
    /** A Confluent Schema Registry, or one with its API. */
    url: string
    /** For basic authentication, with `password`. */
    username?: string | undefined
    /** For basic authentication. */
    password?: string | undefined
    /** A Bearer token. */
    token?: string | undefined
    /** A PEM file with the certificate authority to trust. */
    ca?: string | undefined
    /** The limit for one request. Default: `"10s"`. */
    timeout?: number | string | undefined
  } | undefined
}

type EnrichPolicy = {
  /** `match` finds rows whose key equals the value, and `range` finds rows whose range holds it. Default: `"match"`. */
  type?: "match" | "range" | undefined
  /** A `.csv`, `.tsv` or JSON Lines file that holds the table. */
  file?: string | undefined
  /** The indices that hold the table. */
  index?: string | string[] | undefined
  /** With `index`, the cluster that holds it. */
  cluster?: ClusterOptions | undefined
  /** With `index`, a query that selects the rows. */
  query?: Record<string, unknown> | undefined
  /** The table's key column. */
  match_field: string
  /** The columns to copy beside `match_field`. By default, all. */
  enrich_fields?: string | string[] | undefined
  /** What keys are. A record whose key is not of this type fails. By default `keyword` for `match`, and what the table holds for `range`. */
  key_type?: "keyword" | "long" | "double" | "date" | "ip" | undefined
  /** Fail a record whose key matches no row. Default: `false`. */
  required?: boolean | undefined
  /** How often the table is read again: by default `30s` for a file that has changed, and `5m` for an index. `0` reads it once. */
  refresh?: number | string | undefined
}

type FieldOptions = {
  /** The field to read. */
  field: string
  /** Where the result goes. By default it replaces `field`. */
  target_field?: string | undefined
  /** Do nothing when `field` is missing or null. Default: `false`. */
  ignore_missing?: boolean | undefined
}

/** Each function's options, by its name: `Options['bulkSink']`. */
export interface Options {
  fileSource: SourceOptions & FramingOptions & {
    /** A file or a glob, or a list of them. Gzip files are unpacked. */
    path: string | string[]
    /** Keep reading as files grow, rotate, are truncated or appear. Default: `false`. */
    follow?: boolean | undefined
    /** Read each file again from its start. Records keep their ids. Default: `false`. */
    from_start?: boolean | undefined
    /** Redaction and encryption, from `protectionOf`. */
    protection?: Protection | undefined
  }
  stdinSource: SourceOptions & FramingOptions & {
    /** Redaction and encryption, from `protectionOf`. */
    protection?: Protection | undefined
  }
  kafkaSource: SourceOptions & KafkaConnection & {
    /** One or more topics to read. */
    topics: string | string[]
    /** The consumer group. Processes with the same group share the partitions. */
    group: string
    /** `lines`: the text becomes `message`. `json`: one object per record. `avro`. Default: `"json"`. */
    format?: "lines" | "json" | "avro" | undefined
    /** How long the group waits for a process that has died. A slow record or sink does not count. Default: `"30s"`. */
    session_timeout?: number | string | undefined
    /** Where a new group starts: `earliest`, `latest`, or a time such as `2026-09-11T08:00:00Z`. Default: `"earliest"`. */
    start_from?: "earliest" | "latest" | string | undefined
    /** What a null value does. `delete` removes the document whose id is the key, or passes the tombstone to a Kafka sink. The default is `delete` with a Kafka sink, and otherwise `quarantine`. */
    tombstones?: "quarantine" | "delete" | "drop" | undefined
    /** Batches that cannot be decoded, as `topic:partition:offset`. Each is quarantined whole and passed. */
    quarantine_batches?: string | string[] | undefined
  }
  httpSource: SourceOptions & {
    /** `host:port`. A port alone means loopback, and any other address needs a token. Port 0 picks a free one. Default: `"127.0.0.1:9700"`. */
    listen?: string | number | undefined
    /** Clients send it as a Bearer token, an API key or a Basic password. */
    token?: string | undefined
    /** Serves HTTPS. */
    tls?: {
      /** A PEM file with the certificate and its chain. */
      cert: string
      /** A PEM file with the private key. */
      key: string
    } | undefined
    /** The host names by which clients or a proxy reach it, beside `localhost`. */
    allowed_hosts?: string | string[] | undefined
    /** A larger body, before or after it is uncompressed, gets 413. Default: `"100mb"`. */
    max_request_size?: number | string | undefined
    /** The bytes of unanswered requests to hold. A request that would pass it gets 429, unless it is alone. Default: `"128mb"`. */
    max_buffered?: number | string | undefined
    /** How long a request may wait for its turn before it gets 429. Default: `"5s"`. */
    max_wait?: number | string | undefined
    /** The Elasticsearch version that shippers are told, which some check against their own. Default: `"8.19.0"`. */
    version?: string | undefined
    /** The CPU time that `_simulate` may spend on one document. */
    budget?: number | string | undefined
  }
  objectSource: SourceOptions
  parse: {
    /** The text encoding, such as `windows-1252` or `shift_jis`. Bytes that do not fit it are quarantined. Default: `"utf-8"`. */
    encoding?: string | undefined
    /** A larger record is quarantined without being parsed, with all its bytes. Default: `"10mb"`. */
    max_record_size?: number | string | undefined
    /** The schema or registry, for `format: avro`. */
    avro?: AvroOptions | undefined
    /** How many batches of about 64 KB each stream buffers. A stage with regexes or loops holds about four more. Default: `2`. */
    high_water_mark?: number | undefined
  }
  validate: {
    /** A JSON Schema file: draft 6, 7, 2019-09 or 2020-12. */
    schema?: string | undefined
    /** Fields that must be there, and neither null nor empty text. */
    required?: string | string[] | undefined
    /** The most bytes that a record may have as it arrived. */
    max_size?: number | string | undefined
    /** Fields that hold IPv4 or IPv6 addresses. */
    ip_addresses?: string | string[] | undefined
    /** Fields that must name one instant. Any that is not ISO 8601 with a zone is rewritten as that, in UTC. */
    timestamps?: string | string[] | undefined
    /** Timestamp formats beside ISO 8601, written as for the `date` processor. */
    formats?: string | string[] | undefined
    /** The zone of a timestamp that carries none: an IANA name or an offset. */
    timezone?: string | undefined
    /** The language of month names in `formats`, such as `de`. */
    locale?: string | undefined
    /** A JSON or YAML file of further rules for each value of `tenant_field`. */
    partners?: string | undefined
    /** What happens to a record whose tenant is not in `partners`. `allow` applies the common rules. Default: `"allow"`. */
    unknown_partners?: "allow" | "quarantine" | undefined
    /** The field that names the tenant, for rules, retries, metrics and triage. */
    tenant_field?: string | undefined
    /** The CPU time that one record may spend in regexes and scripts. By default, `1s`. */
    budget?: number | string | undefined
    /** How many batches of about 64 KB each stream buffers. A stage with regexes or loops holds about four more. Default: `2`. */
    high_water_mark?: number | undefined
  }
  customStage: {
    /** Names the stage in dead letters and logs. */
    name: string
    /** Changes `doc`, or returns another in its place. */
    run: StageFunction
    /** Asked during an outage, in place of trying a record. It returns `false` or throws while the dependency is down. */
    healthy?: ((context: Pick<StageContext, 'signal' | 'options'>) => unknown) | undefined
    /** The deadline for one record. Past it, the record is a `TIMEOUT`. Default: `"5s"`. */
    timeout?: number | string | undefined
    /** How long a call may hold the thread before it returns or first awaits. Default: `"1s"`. */
    budget?: number | string | undefined
    /** How many calls may be waiting at once. Default: `16`. */
    concurrency?: number | undefined
    /** This many records in a row that throw or time out mean an outage, and pause the source. Default: `20`. */
    pause_after?: number | undefined
    /** Settings for your code, as `context.options`. */
    options?: Record<string, unknown> | undefined
    /** How many batches of about 64 KB each stream buffers. A stage with regexes or loops holds about four more. Default: `2`. */
    high_water_mark?: number | undefined
  }
  ingestPipeline: {
    /** Names the pipeline in dead letters and metrics. Default: `"pipeline"`. */
    name?: string | undefined
    /** Definitions that the `pipeline` processor can call, by name. */
    pipelines?: Record<string, unknown> | undefined
    /** Your own processors, which the definition can then use by name. */
    processors?: (Processor[]) | undefined
    /** The policies that `enrich` processors name. */
    enrich?: Record<string, EnrichPolicy> | undefined
    /** Where `geoip` and `ip_location` find their databases. */
    geoip?: {
      /** The folder that holds your MaxMind databases, such as `GeoLite2-City.mmdb`. */
      directory: string
    } | undefined
    /** The CPU time that one record may spend in regexes and scripts. By default, `1s`. */
    budget?: number | string | undefined
    /** How many batches of about 64 KB each stream buffers. A stage with regexes or loops holds about four more. Default: `2`. */
    high_water_mark?: number | undefined
    /** A logger such as pino. By default, warnings and errors go to standard error. */
    log?: Logger | undefined
  }
  bulkSink: ClusterOptions & {
    /** The index, alias or data stream, unless the pipeline sets `_index`. Default: `"lazaret"`. */
    index?: string | undefined
    /** `create` refuses to replace a document. A data stream gets `create` by itself. Default: `"index"`. */
    action?: "index" | "create" | undefined
    /** A request is sent when it is this large. Default: `"2mb"`. */
    batch_size?: number | string | undefined
    /** A request is sent when it holds this many records. Default: `10000`. */
    batch_records?: number | undefined
    /** A request that is not full is sent after this long. Default: `"10ms"`. */
    linger?: number | string | undefined
    /** Requests in flight at one time. Default: `4`. */
    concurrency?: number | undefined
    /** How it retries. */
    retry?: {
      /** Failures of one record, while others get through, before it is quarantined. Default: `8`. */
      max_attempts?: number | undefined
      /** The first wait before a retry. It doubles each time, with jitter. Default: `"100ms"`. */
      initial_backoff?: number | string | undefined
      /** The longest wait before a retry. Default: `"30s"`. */
      max_backoff?: number | string | undefined
      /** How long capacity, shard and block errors spend no attempts. Default: `"5m"`. */
      outage_grace?: number | string | undefined
      /** Records that may wait for a retry. One index gets half, and one tenant a quarter. Default: `20000`. */
      buffer?: number | undefined
      /** Records that may be on their way to the server again at one time. Default: `2000`. */
      max_in_flight?: number | undefined
    } | undefined
    /** How many batches of about 64 KB each stream buffers. A stage with regexes or loops holds about four more. Default: `2`. */
    high_water_mark?: number | undefined
  }
  kafkaSink: KafkaConnection & {
    /** The topic to write to. */
    topic: string
    /** `document` writes JSON, and `original` the bytes that were read. `auto` writes the original bytes of each record that no stage changed. Default: `"auto"`. */
    value?: "auto" | "document" | "original" | undefined
    /** How batches are compressed. Default: `"none"`. */
    compression?: "none" | "gzip" | "snappy" | "lz4" | undefined
    /** The source's, to tell whether an Avro record has changed. */
    avro?: AvroOptions | undefined
    /** How many batches of about 64 KB each stream buffers. A stage with regexes or loops holds about four more. Default: `2`. */
    high_water_mark?: number | undefined
  }
  fileSink: {
    /** Write `{"_index", "_id", "_source"}` in place of the bare document. Default: `false`. */
    metadata?: boolean | undefined
    /** The file that documents are appended to, one JSON object per line. */
    path: string
    /** How many batches of about 64 KB each stream buffers. A stage with regexes or loops holds about four more. Default: `2`. */
    high_water_mark?: number | undefined
  }
  stdoutSink: {
    /** Write `{"_index", "_id", "_source"}` in place of the bare document. Default: `false`. */
    metadata?: boolean | undefined
    /** How many batches of about 64 KB each stream buffers. A stage with regexes or loops holds about four more. Default: `2`. */
    high_water_mark?: number | undefined
  }
  fileDeadLetters: {
    /** A new file is started past this size, so that imported ones can be removed. Default: `"64mb"`. */
    segment_size?: number | string | undefined
    /** Holds checkpoints, dead letters and the default recovery store. Default: `".lazaret"`. */
    data_dir?: string | undefined
    /** Redaction and encryption, from `protectionOf`. */
    protection?: Protection | undefined
  }
  kafkaDeadLetters: KafkaConnection & {
    /** The dead-letter topic. By default each record's own topic with `.dlq` added. */
    topic?: string | undefined
    /** A separate topic for the records that fail at the edge. */
    edge_topic?: string | undefined
    /** The partitions of a topic that has to be created. Default: `1`. */
    partitions?: number | undefined
    /** Accept an existing topic as it is, even if its retention is limited or cannot be checked. Default: `false`. */
    allow_expiry?: boolean | undefined
    /** The consumer group that imports dead letters. By default the source's group with `.recovery` added. */
    group?: string | undefined
    /** How batches are compressed. Default: `"none"`. */
    compression?: "none" | "gzip" | "snappy" | "lz4" | undefined
    /** Lets their `.dlq` topics be checked at the start rather than at the first dead letter. */
    source_topics?: string | string[] | undefined
    /** Redaction and encryption, from `protectionOf`. */
    protection?: Protection | undefined
    /** A logger such as pino. By default, warnings and errors go to standard error. */
    log?: Logger | undefined
  }
  protectionOf: {
    /** What to hide in diagnostics and previews, beside credentials, tokens and card numbers. */
    redact?: {
      /** Regular expressions for more text to hide. A leading `(?i)` ignores case. */
      patterns?: string[] | undefined
      /** More field names whose values are hidden, as those of `password` and `token` are. */
      fields?: string[] | undefined
    } | undefined
    /** Encrypts what dead letters hold of a record before it reaches a file, a topic or a database. */
    encryption?: {
      /** The AES-256 key that new dead letters are encrypted with, in base64 or hex. */
      key: string
      /** Earlier keys, which are used only to decrypt. */
      previous_keys?: string[] | undefined
    } | undefined
    /** Who answers for failures: one name, or names by pipeline and tenant. It shows in groups and alerts. */
    owner?: {
      /** Answers for failures that no other entry covers. */
      default?: string | string[] | undefined
      /** Owners by pipeline name. */
      pipelines?: Record<string, string | string[]> | undefined
      /** Owners by tenant. They come before a pipeline's. */
      tenants?: Record<string, string | string[]> | undefined
    } | undefined
  }
  everyProcessor: {
    /** A Painless condition. The processor runs only where it is true. */
    if?: string | {
      source: string
      params?: unknown
    } | undefined
    /** A name for this processor in dead letters and metrics. */
    tag?: string | undefined
    /** A note for readers. */
    description?: string | undefined
    /** Go on with the next processor when this one fails. Default: `false`. */
    ignore_failure?: boolean | undefined
    /** Processors to run when this one fails. The pipeline then goes on. */
    on_failure?: unknown[] | undefined
  }
  append: {
    /** The field to add to. It may be a template. */
    field: string
    /** The value. Any string in it may be a template. */
    value?: unknown
    /** A field whose value is copied, in place of `value`. */
    copy_from?: string | undefined
    /** How `{{field}}` escapes its value. `{{{field}}}` never does. Default: `"application/json"`. */
    media_type?: "application/json" | "text/plain" | "application/x-www-form-urlencoded" | undefined
    /** Add a value even when the field already holds it. Default: `true`. */
    allow_duplicates?: boolean | undefined
    /** Leave out values that are null or an empty string. Default: `false`. */
    ignore_empty_values?: boolean | undefined
  }
  bytes: FieldOptions
  communityId: {
    /** The field that holds the source address. By default `source.ip`. */
    source_ip?: string | undefined
    /** The field that holds the source port. By default `source.port`. */
    source_port?: string | undefined
    /** The field that holds the destination address. By default `destination.ip`. */
    destination_ip?: string | undefined
    /** The field that holds the destination port. By default `destination.port`. */
    destination_port?: string | undefined
    /** The field that holds the protocol's number. By default `network.iana_number`. */
    iana_number?: string | undefined
    /** The field that holds the protocol's name, if its number is missing. By default `network.transport`. */
    transport?: string | undefined
    /** The field that holds the ICMP type. By default `icmp.type`. */
    icmp_type?: string | undefined
    /** The field that holds the ICMP code. By default `icmp.code`. */
    icmp_code?: string | undefined
    /** OpenSearch's name for `source_ip`. It also selects OpenSearch's defaults. */
    source_ip_field?: string | undefined
    /** OpenSearch's name for `source_port`. */
    source_port_field?: string | undefined
    /** OpenSearch's name for `destination_ip`. */
    destination_ip_field?: string | undefined
    /** OpenSearch's name for `destination_port`. */
    destination_port_field?: string | undefined
    /** OpenSearch's name for `iana_number`. */
    iana_protocol_number_field?: string | undefined
    /** OpenSearch's name for `transport`. */
    protocol_field?: string | undefined
    /** OpenSearch's name for `icmp_type`. */
    icmp_type_field?: string | undefined
    /** OpenSearch's name for `icmp_code`. */
    icmp_code_field?: string | undefined
    /** Keeps apart networks that use the same addresses. Default: `0`. */
    seed?: number | undefined
    /** Where the id goes. By default `network.community_id`, or OpenSearch's `community_id`. */
    target_field?: string | undefined
    /** Do nothing when a field is missing. By default true, or OpenSearch's false. */
    ignore_missing?: boolean | undefined
  }
  convert: FieldOptions & {
    /** The type to convert to. `auto` tries a boolean, then a number, and otherwise leaves the value. */
    type: "integer" | "long" | "float" | "double" | "boolean" | "ip" | "string" | "auto"
  }
  copy: {
    /** The field to copy. It may be a template. */
    source_field: string
    /** Where the copy goes. It may be a template. */
    target_field: string
    /** Do nothing when `source_field` is missing. Default: `false`. */
    ignore_missing?: boolean | undefined
    /** Replace `target_field` when it has a value, instead of failing. Default: `false`. */
    override_target?: boolean | undefined
    /** Remove `source_field` afterwards. Default: `false`. */
    remove_source?: boolean | undefined
  }
  csv: {
    /** The field to read. */
    field: string
    /** A field for each cell, in order. */
    target_fields: string[]
    /** The character between cells. Default: `","`. */
    separator?: string | undefined
    /** The character around a cell that holds a separator. Default: `"\""`. */
    quote?: string | undefined
    /** Remove spaces and tabs around unquoted cells. Default: `false`. */
    trim?: boolean | undefined
    /** The value for an empty cell. By default its field is not set. */
    empty_value?: unknown
    /** Do nothing when `field` is missing or null. Default: `false`. */
    ignore_missing?: boolean | undefined
  }
  date: {
    /** The field to read. */
    field: string
    /** Where the timestamp goes. Default: `"@timestamp"`. */
    target_field?: string | undefined
    /** Tried in order: Java patterns, `ISO8601`, `UNIX`, `UNIX_MS`, `TAI64N`, or names such as `epoch_second`. */
    formats: string[]
    /** The zone of the result, and of a text that carries none: an offset or an IANA name. A template. Default: `"UTC"`. */
    timezone?: string | undefined
    /** The names and week numbers in the text, such as `de` or `pt-BR`. `ROOT` is English with ISO weeks. A template. Default: `"ROOT"`. */
    locale?: string | undefined
    /** How the timestamp is written. Default: `"yyyy-MM-dd'T'HH:mm:ss.SSSXXX"`. */
    output_format?: string | undefined
  }
  dateIndexName: {
    /** The field to read. */
    field: string
    /** What comes before the date. A template. Default: `""`. */
    index_name_prefix?: string | undefined
    /** The unit to round down to: `y`, `M`, `w`, `d`, `h`, `m` or `s`. A template. */
    date_rounding: string
    /** Tried in order: Java patterns, `ISO8601`, `UNIX`, `UNIX_MS`, `TAI64N`, or names such as `epoch_second`. */
    date_formats?: string[] | undefined
    /** The zone of the result, and of a text that carries none: an offset or an IANA name. A template. Default: `"UTC"`. */
    timezone?: string | undefined
    /** The names and week numbers in the text, such as `de` or `pt-BR`. `ROOT` is English with ISO weeks. A template. Default: `"ROOT"`. */
    locale?: string | undefined
    /** How the date is written in the name. A template. Default: `"yyyy-MM-dd"`. */
    index_name_format?: string | undefined
  }
  dissect: {
    /** The field to read. */
    field: string
    /** Keys and the text between them, such as `%{time} [%{level}] %{message}`. */
    pattern: string
    /** What goes between the parts of an appended key, `%{+name}`. Default: `""`. */
    append_separator?: string | undefined
    /** Do nothing when `field` is missing or null. Default: `false`. */
    ignore_missing?: boolean | undefined
  }
  dotExpander: {
    /** The key to expand, or `*` for every key that holds a dot. */
    field: string
    /** The map that holds the key. By default it is the top of the document. */
    path?: string | undefined
    /** Replace a value that is already there, instead of making a list of both. Default: `false`. */
    override?: boolean | undefined
  }
  drop: object
  enrich: {
    /** A policy in the config's `enrich` section. */
    policy_name?: string | undefined
    /** The policy itself, in place of one from the config. */
    policy?: EnrichPolicy | undefined
    /** The field that holds the key, or a list of keys. A template. */
    field: string
    /** Where the row goes. A template. */
    target_field: string
    /** Above 1, the result is a list of up to this many rows. Default: `1`. */
    max_matches?: number | undefined
    /** `false` leaves a `target_field` that is already there. Default: `true`. */
    override?: boolean | undefined
    /** Do nothing when `field` is missing or null. Default: `false`. */
    ignore_missing?: boolean | undefined
  }
  fail: {
    /** Why the record failed. It may be a template. */
    message: string
  }
  fingerprint: {
    /** The fields to hash. Without it, OpenSearch hashes them all. */
    fields?: string[] | undefined
    /** Where the hash goes. Default: `"fingerprint"`. */
    target_field?: string | undefined
    /** Elasticsearch's hash. By default `SHA-1`. */
    method?: "MD5" | "SHA-1" | "SHA-256" | "SHA-512" | "MurmurHash3" | undefined
    /** Elasticsearch's salt. */
    salt?: string | undefined
    /** OpenSearch's hash, such as `SHA-1@2.16.0`. Set it to get OpenSearch's fingerprint of `fields`. */
    hash_method?: string | undefined
    /** OpenSearch's: hash all top-level fields but these. */
    exclude_fields?: string[] | undefined
    /** Leave out a missing field instead of failing. Default: `false`. */
    ignore_missing?: boolean | undefined
  }
  foreach: {
    /** The list or map. */
    field: string
    /** The processor to run. */
    processor: Record<string, unknown>
    /** Do nothing when `field` is missing or null. Default: `false`. */
    ignore_missing?: boolean | undefined
  }
  geoip: {
    /** The field that holds an IP address, or a list of them. */
    field: string
    /** Where the result goes. Default: `"geoip"`. */
    target_field?: string | undefined
    /** A file in the config's `geoip.directory`. Default: `"GeoLite2-City.mmdb"`. */
    database_file?: string | undefined
    /** The parts to write. The default is the engines' for that kind of database. */
    properties?: string[] | undefined
    /** For a list, write only the first address that is found. Default: `true`. */
    first_only?: boolean | undefined
    /** Do nothing when `field` is missing or null. Default: `false`. */
    ignore_missing?: boolean | undefined
    /** Has no effect. Nothing is downloaded. */
    download_database_on_pipeline_creation?: boolean | undefined
  }
  grok: {
    /** The field to read. */
    field: string
    /** Expressions such as `%{IP:client} %{INT:status:int}`. The one that matches furthest left is used. */
    patterns: string[]
    /** Patterns of your own, by name. One with a standard name replaces the standard pattern. */
    pattern_definitions?: Record<string, string> | undefined
    /** With `v1`, the standard patterns capture into Elastic Common Schema fields. Default: `"disabled"`. */
    ecs_compatibility?: "disabled" | "v1" | undefined
    /** Put the index of the matching pattern in `_ingest._grok_match_index`. Default: `false`. */
    trace_match?: boolean | undefined
    /** Collect a capture that is written several times into a list. Default: `false`. */
    capture_all_matches?: boolean | undefined
    /** Do nothing when `field` is missing or null. Default: `false`. */
    ignore_missing?: boolean | undefined
  }
  gsub: FieldOptions & {
    /** A Java regular expression. */
    pattern: string
    /** The new text. `$1` stands for a group, and `\$` for a dollar sign. */
    replacement: string
  }
  htmlStrip: FieldOptions
  ipLocation: {
    /** The field that holds an IP address, or a list of them. */
    field: string
    /** Where the result goes. Default: `"ip_location"`. */
    target_field?: string | undefined
    /** A file in the config's `geoip.directory`. Default: `"GeoLite2-City.mmdb"`. */
    database_file?: string | undefined
    /** The parts to write. The default is the engines' for that kind of database. */
    properties?: string[] | undefined
    /** For a list, write only the first address that is found. Default: `true`. */
    first_only?: boolean | undefined
    /** Do nothing when `field` is missing or null. Default: `false`. */
    ignore_missing?: boolean | undefined
    /** Has no effect. Nothing is downloaded. */
    download_database_on_pipeline_creation?: boolean | undefined
  }
  join: FieldOptions & {
    /** The text between items. */
    separator: string
  }
  json: FieldOptions & {
    /** Put the keys of the parsed object at the top of the document. Default: `false`. */
    add_to_root?: boolean | undefined
    /** With `add_to_root`: `replace` a key that is already there, which is the default, or `merge` maps. */
    add_to_root_conflict_strategy?: string | undefined
    /** Keep the last value of a repeated key instead of failing. Default: `false`. */
    allow_duplicate_keys?: boolean | undefined
    /** Fail where text follows the JSON value. When false, that text is discarded. Default: `true`. */
    strict_json_parsing?: boolean | undefined
  }
  kv: {
    /** The field to read. It may hold a template. */
    field: string
    /** A Java regular expression for what stands between pairs. */
    field_split: string
    /** A Java regular expression for what stands between a key and its value. */
    value_split: string
    /** The map that takes the keys, by default the document. It may hold a template. Default: `""`. */
    target_field?: string | undefined
    /** The only keys to take. */
    include_keys?: string[] | undefined
    /** Keys to leave out. */
    exclude_keys?: string[] | undefined
    /** Text to put before each key. Default: `""`. */
    prefix?: string | undefined
    /** Characters to remove from both ends of each key. */
    trim_key?: string | undefined
    /** Characters to remove from both ends of each value. */
    trim_value?: string | undefined
    /** Remove one bracket or quote from each end of each value. Default: `false`. */
    strip_brackets?: boolean | undefined
    /** Do nothing when `field` is missing or null. Default: `false`. */
    ignore_missing?: boolean | undefined
  }
  lowercase: FieldOptions
  networkDirection: {
    /** The field that holds the source address. Default: `"source.ip"`. */
    source_ip?: string | undefined
    /** The field that holds the destination address. Default: `"destination.ip"`. */
    destination_ip?: string | undefined
    /** Where the direction goes. Default: `"network.direction"`. */
    target_field?: string | undefined
    /** CIDR blocks, or names such as `private`, `loopback` and `public`. Each is a template. */
    internal_networks?: string[] | undefined
    /** A field that holds that list instead. */
    internal_networks_field?: string | undefined
    /** Do nothing when an address is missing. Default: `true`. */
    ignore_missing?: boolean | undefined
  }
  callPipeline: {
    /** The pipeline. It may be a template, and then every pipeline that it could name is loaded. */
    name: string
    /** Do nothing when there is no such pipeline. Default: `false`. */
    ignore_missing_pipeline?: boolean | undefined
  }
  redact: {
    /** The field to read. */
    field: string
    /** Grok expressions such as `%{IP:client}`. Every match of each is replaced. */
    patterns: string[]
    /** Patterns of your own, by name. One with a standard name replaces the standard pattern. */
    pattern_definitions?: Record<string, string> | undefined
    /** What goes before the name. Default: `"<"`. */
    prefix?: string | undefined
    /** What goes after the name. Default: `">"`. */
    suffix?: string | undefined
    /** Do nothing when `field` is missing or null. Default: `true`. */
    ignore_missing?: boolean | undefined
    /** Set `_ingest._redact._is_redacted` when anything was hidden. Default: `false`. */
    trace_redact?: boolean | undefined
    /** Has no effect: the text is always redacted. Default: `false`. */
    skip_if_unlicensed?: boolean | undefined
  }
  registeredDomain: {
    /** The field to read. */
    field: string
    /** The object that gets the parts. By default, the document itself. Default: `""`. */
    target_field?: string | undefined
    /** Do nothing when `field` is missing or has no known suffix. Default: `true`. */
    ignore_missing?: boolean | undefined
  }
  remove: {
    /** The field or fields to remove. Each may be a template. */
    field?: string | string[] | undefined
    /** The field or fields to keep. All others are removed. */
    keep?: string | string[] | undefined
    /** OpenSearch's name for `keep`. */
    exclude_field?: string | string[] | undefined
    /** Go on when a field to remove is missing. Default: `false`. */
    ignore_missing?: boolean | undefined
  }
  removeByPattern: {
    /** The pattern or patterns of the fields to remove. */
    field_pattern?: string | string[] | undefined
    /** The pattern or patterns of the fields to keep. All others are removed. */
    exclude_field_pattern?: string | string[] | undefined
  }
  rename: {
    /** The field to move. It may be a template. */
    field: string
    /** Its new name. It may be a template. */
    target_field: string
    /** Do nothing when `field` is missing. Default: `false`. */
    ignore_missing?: boolean | undefined
    /** Replace `target_field` when it exists, instead of failing. Default: `false`. */
    override?: boolean | undefined
    /** OpenSearch's name for `override`. Default: `false`. */
    override_target?: boolean | undefined
  }
  reroute: {
    /** The index or data stream, in place of the other options. */
    destination?: string | undefined
    /** Text or `{{field}}`, or a list of them to try. By default it is the current index's type. */
    type?: string | string[] | undefined
    /** As `type`. By default it is `{{data_stream.dataset}}`, or else the current index's. */
    dataset?: string | string[] | undefined
    /** As `type`. By default it is `{{data_stream.namespace}}`, or else the current index's. */
    namespace?: string | string[] | undefined
  }
  script: {
    /** The script. */
    source?: string | undefined
    /** An older name for `source`. */
    inline?: string | undefined
    /** A script stored in the cluster. It is refused: put its text in `source`. */
    id?: string | undefined
    /** The language. */
    lang?: "painless" | undefined
    /** Values that the script reads through `params`. */
    params?: unknown
  }
  set: {
    /** The field to set. It may be a template. */
    field: string
    /** The value. Any string in it may be a template. */
    value?: unknown
    /** A field whose value is copied, in place of `value`. */
    copy_from?: string | undefined
    /** How `{{field}}` escapes its value. `{{{field}}}` never does. Default: `"application/json"`. */
    media_type?: "application/json" | "text/plain" | "application/x-www-form-urlencoded" | undefined
    /** Replace a value that is already there and is not null. Default: `true`. */
    override?: boolean | undefined
    /** Do nothing when the template or `copy_from` gives nothing, null or an empty string. Default: `false`. */
    ignore_empty_value?: boolean | undefined
  }
  sort: {
    /** The field to read. */
    field: string
    /** Smallest first, or largest first. Default: `"asc"`. */
    order?: "asc" | "desc" | undefined
    /** Where the result goes. By default it replaces `field`. */
    target_field?: string | undefined
  }
  split: FieldOptions & {
    /** A Java regular expression, such as `,` or `\s+`. */
    separator: string
    /** Keep empty strings at the end of the list. Default: `false`. */
    preserve_trailing?: boolean | undefined
  }
  terminate: object
  trim: FieldOptions
  uppercase: FieldOptions
  uriParts: {
    /** The field to read. */
    field: string
    /** Where the parts go. It replaces what is there. Default: `"url"`. */
    target_field?: string | undefined
    /** Copy the whole URI to `original` among the parts. Default: `true`. */
    keep_original?: boolean | undefined
    /** Remove `field` once it has been split. Default: `false`. */
    remove_if_successful?: boolean | undefined
    /** Do nothing when `field` is missing or null. Default: `false`. */
    ignore_missing?: boolean | undefined
  }
  urldecode: FieldOptions
  userAgent: {
    /** The field to read. */
    field: string
    /** Where the result goes. Default: `"user_agent"`. */
    target_field?: string | undefined
    /** The path of your own regexes, in ua-parser's format. */
    regex_file?: string | undefined
    /** The parts to write. */
    properties?: string[] | undefined
    /** Add `device.type`: `Desktop`, `Phone`, `Tablet`, `Robot` or `Other`. Default: `false`. */
    extract_device_type?: boolean | undefined
    /** `false` gives the flat fields of version 6, such as `os_name`. Default: `true`. */
    ecs?: boolean | undefined
    /** Do nothing when `field` is missing or null. Default: `false`. */
    ignore_missing?: boolean | undefined
  }
}
