import { cpSync } from 'node:fs'
import { build, type Metafile } from 'esbuild'

const SOURCE = 'src/console/web'
const OUTPUT = 'dist/console'

/** Bundles the console's pages, styles and fonts. The result names the packages in them, for their licences. */
export async function buildConsole(): Promise<Metafile> {
  const { metafile } = await build({
    entryPoints: [
      { in: `${SOURCE}/main.tsx`, out: 'console' },
      { in: `${SOURCE}/styles/console.css`, out: 'console' },
    ],
    outdir: OUTPUT,
    assetNames: '[name]',
    loader: { '.woff2': 'file' },
    bundle: true,
    minify: true,
    format: 'esm',
    target: 'es2022',
    metafile: true,
    logLevel: 'warning',
  })
  cpSync(`${SOURCE}/static`, OUTPUT, { recursive: true })
  return metafile
}
