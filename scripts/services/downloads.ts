import { existsSync } from 'node:fs'
import { chmod, mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { isRoot, run } from './programs.js'

/** Root's servers run as `nobody`, who cannot enter root's home. */
export function cacheDir(): string {
  const base = isRoot() ? '/var/cache' : process.env.XDG_CACHE_HOME || join(homedir(), '.cache')
  return join(base, 'lazaret-services')
}

/**
 * The cached folder `name`, filled by `install` the first time. It is published by a link, since a conda environment
 * cannot be moved, so an interrupted or concurrent install is never taken for a finished one.
 */
export async function cached(name: string, install: (dir: string) => Promise<unknown>): Promise<string> {
  const link = join(cacheDir(), name)
  if (existsSync(link)) return link
  console.error(`Downloading ${name} into ${cacheDir()}`)
  await mkdir(cacheDir(), { recursive: true })
  const staging = await mkdtemp(`${link}.`)
  try {
    await chmod(staging, 0o755)
    await install(join(staging, 'files'))
    await symlink(join(staging, 'files'), link)
  } catch (error) {
    await rm(staging, { recursive: true, force: true })
    if (!existsSync(link)) throw error
  }
  return link
}

export async function installCondaPackage(dir: string, spec: string): Promise<void> {
  await run('micromamba', ['create', '-y', '-q', '-p', dir, '--override-channels', '-c', 'conda-forge', spec])
}

/** Runs a goal of Maven's dependency plugin over `group:artifact:version[:type]` coordinates, with `dir` as its output. */
export async function installMavenArtifacts(
  dir: string,
  goal: 'copy-dependencies' | 'unpack-dependencies',
  coordinates: readonly string[],
): Promise<void> {
  const dependencies = coordinates.map((coordinate) => {
    const [group, artifact, version, type = 'jar'] = coordinate.split(':')
    return `<dependency><groupId>${group}</groupId><artifactId>${artifact}</artifactId>
      <version>${version}</version><type>${type}</type></dependency>`
  })
  await mkdir(dir, { recursive: true })
  await writeFile(
    join(dir, 'pom.xml'),
    `<project><modelVersion>4.0.0</modelVersion><groupId>lazaret</groupId><artifactId>services</artifactId>
      <version>1</version><dependencies>${dependencies.join('')}</dependencies></project>`,
  )
  const plugin = 'org.apache.maven.plugins:maven-dependency-plugin:3.8.1'
  await run('mvn', ['-B', '-q', `${plugin}:${goal}`, `-DoutputDirectory=${dir}`], { cwd: dir })
}
