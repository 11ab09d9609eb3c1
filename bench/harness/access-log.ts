/** A web server's log in the combined format, and a pipeline of the kind that people write for it. */
import type { LineMaker, Random } from './input.js'

const START = Date.parse('2026-09-11T08:00:00Z')
const WORDS = ['shoes', 'lamp', 'kettle', 'desk', 'jacket', 'cable', 'tent', 'mug', 'novel', 'bicycle', 'drill']
const METHODS = ['GET', 'GET', 'GET', 'GET', 'GET', 'GET', 'POST', 'POST', 'PUT', 'HEAD']
const STATUSES = [200, 200, 200, 200, 200, 200, 200, 204, 301, 304, 304, 403, 404, 500, 503]
const PHONES = ['SM-S918B', 'SM-A546B', 'Pixel 7', 'Pixel 8 Pro', 'moto g54 5G', 'CPH2449', 'M2101K6G', 'K']
const WEBKIT = 'AppleWebKit/537.36 (KHTML, like Gecko)'

/** A few values are common and most are rare, as with real visitors and versions. */
function skewed(random: Random, limit: number): number {
  return random.below(1 + random.below(1 + random.below(limit)))
}

function chrome(random: Random): string {
  const build = random.below(10) === 0 ? `${6400 + skewed(random, 8)}.${skewed(random, 40)}` : '0.0'
  return `Chrome/${131 - skewed(random, 25)}.0.${build}`
}

function firefox(random: Random): string {
  const version = 133 - skewed(random, 20)
  return `Mozilla/5.0 (X11; Linux x86_64; rv:${version}.0) Gecko/20100101 Firefox/${version}.0`
}

function iphone(random: Random): string {
  const [major, minor] = [18 - skewed(random, 5), random.below(7)]
  const system = `iPhone; CPU iPhone OS ${major}_${minor} like Mac OS X`
  return `Mozilla/5.0 (${system}) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/${major}.${minor} Mobile/15E148 Safari/604.1`
}

const AGENTS: ((random: Random) => string)[] = [
  (random) => `Mozilla/5.0 (Windows NT 10.0; Win64; x64) ${WEBKIT} ${chrome(random)} Safari/537.36`,
  (random) => `Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) ${WEBKIT} ${chrome(random)} Safari/537.36`,
  (random) =>
    `Mozilla/5.0 (Linux; Android ${15 - skewed(random, 6)}; ${random.pick(PHONES)}) ${WEBKIT} ${chrome(random)} Mobile Safari/537.36`,
  iphone,
  firefox,
  (random) => random.pick([`curl/8.${random.below(11)}.0`, `okhttp/4.${random.below(13)}.0`, 'kube-probe/1.30']),
  (random) => `Mozilla/5.0 (compatible; ${random.pick(['Googlebot/2.1', 'bingbot/2.0'])}; +http://bots.example/about)`,
]

const PATHS: ((random: Random) => string)[] = [
  () => '/',
  (random) => `/products/${random.pick(WORDS)}/${skewed(random, 100_000)}`,
  (random) => `/search?q=${random.pick(WORDS)}+${random.pick(WORDS)}&page=${1 + skewed(random, 20)}`,
  (random) =>
    `/static/${random.pick(WORDS)}.${random.below(2 ** 24).toString(16)}.${random.pick(['js', 'css', 'png'])}`,
  (random) => `/api/v2/orders/${random.below(10_000_000)}`,
]

function address(random: Random): string {
  const visitor = Math.imul(skewed(random, 200_000) + 1, 2654435761) >>> 0
  if (visitor % 10 === 0) return `2001:db8:${(visitor >>> 16).toString(16)}::${(visitor & 0xffff).toString(16)}`
  return [1 + ((visitor >>> 24) % 223), (visitor >>> 16) & 255, (visitor >>> 8) & 255, visitor & 255].join('.')
}

function line(random: Random, index: number): string {
  const [, day, month, year, time] = new Date(START + index * 20).toUTCString().split(' ')
  const user = random.below(20) === 0 ? `user${random.below(5000)}` : '-'
  const request = `${random.pick(METHODS)} ${random.pick(PATHS)(random)} HTTP/${random.pick(['1.1', '2.0'])}`
  const referrer = random.below(3) === 0 ? '-' : `https://shop.example${random.pick(PATHS)(random)}`
  const answer = `${random.pick(STATUSES)} ${skewed(random, 500_000)}`
  return `${address(random)} - ${user} [${day}/${month}/${year}:${time} +0000] "${request}" ${answer} "${referrer}" "${random.pick(AGENTS)(random)}"`
}

/** One line in a thousand is cut short. */
export const accessLines: LineMaker = {
  line,
  malformed: { every: 1000, line: (random, index) => line(random, index).slice(0, 60) },
}

const PATTERN = [
  '%{IPORHOST:source.address} - %{NOTSPACE:user.name} \\[%{HTTPDATE:time}\\]',
  '"%{WORD:http.request.method} %{NOTSPACE:url.original} HTTP/%{NUMBER:http.version}"',
  '%{NUMBER:http.response.status_code:int} %{NUMBER:http.response.body.bytes:long}',
  '"%{DATA:http.request.referrer}" "%{DATA:user_agent.original}"',
].join(' ')

const SCRIPT = `
  String url = ctx.url.original;
  int query = url.indexOf('?');
  ctx.url.path = query < 0 ? url : url.substring(0, query);
  if (query >= 0) { ctx.url.query = url.substring(query + 1); }
  ctx.http.response.body.kilobytes = ctx.http.response.body.bytes / 1024.0;
  ctx.http.response.status_class = (ctx.http.response.status_code / 100) + 'xx';`

export const accessPipeline = {
  processors: [
    { grok: { field: 'message', patterns: [PATTERN] } },
    { date: { field: 'time', formats: ['dd/MMM/yyyy:HH:mm:ss Z'] } },
    { remove: { field: ['time', 'message'] } },
    { user_agent: { field: 'user_agent.original' } },
    { remove: { field: 'user', if: "ctx.user?.name == '-'" } },
    { set: { field: 'event.outcome', value: 'success', if: 'ctx.http.response.status_code < 400' } },
    { set: { field: 'event.outcome', value: 'failure', if: 'ctx.http.response.status_code >= 400' } },
    { append: { field: 'tags', value: 'robot', if: "ctx.user_agent.device?.name == 'Spider'" } },
    { script: { source: SCRIPT } },
  ],
}
