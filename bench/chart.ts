/** Draws the bars of docs/images/performance.svg: `npm run -s bench -- reference access-log --json | npx tsx bench/chart.ts` */
import { writeFileSync } from 'node:fs'
import { text } from 'node:stream/consumers'
import { packagePath } from '../src/support/package.js'
import type { Report } from './harness/report.js'

const [WIDTH, ROW, LABEL, LONGEST] = [720, 26, 130, 480]

const reports = (await text(process.stdin))
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line) as Report)
const shapes = ['<text x="16" y="26" font-weight="600">Records per CPU-second</text>']
let y = 30
for (const { workload, results } of reports) {
  y += ROW
  shapes.push(`<text x="16" y="${y}" fill="#57606a">${workload}</text>`)
  const best = Math.max(...results.map((result) => result.records_per_cpu_second))
  for (const { name, records_per_cpu_second: perCpuSecond } of results) {
    y += ROW
    const length = Math.round((LONGEST * perCpuSecond) / best)
    const figure = Number(perCpuSecond.toPrecision(3)).toLocaleString('en-US')
    shapes.push(
      `<text x="${LABEL - 10}" y="${y}" text-anchor="end">${name}</text>`,
      `<rect x="${LABEL}" y="${y - 14}" width="${length}" height="18" rx="2" fill="${name === 'lazaret' ? '#e0a800' : '#afb8c1'}"/>`,
      `<text x="${LABEL + length + 8}" y="${y}">${figure}</text>`,
    )
  }
  y += 8
}
writeFileSync(
  packagePath('docs/images/performance.svg'),
  `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${y + 12}" font-family="sans-serif" font-size="14" fill="#1f2328">
<title>Records per CPU-second</title>
<rect width="100%" height="100%" fill="#fff"/>
${shapes.join('\n')}
</svg>
`,
)
