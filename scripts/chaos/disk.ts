import { execFileSync, spawnSync } from 'node:child_process'
import { mkdirSync, rmSync, statfsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

/** The folder that `data_dir` names, which can be made to take no more writes. */
export interface Disk {
  readonly method: string
  /** `pid` is the process that writes there. */
  fill(pid: number): void
  free(pid: number | undefined): void
  remove(): void
}

const SIZE_LIMIT = 100

function smallFileSystem(dir: string): Disk {
  const ballast = join(dir, 'ballast')
  const remove = (): void => {
    process.off('exit', remove)
    spawnSync('umount', ['--lazy', dir])
  }
  process.once('exit', remove)
  return {
    method: 'tmpfs',
    fill(): void {
      try {
        writeFileSync(ballast, Buffer.alloc(statfsSync(dir).blocks * statfsSync(dir).bsize))
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error
      }
    },
    free: () => rmSync(ballast),
    remove,
  }
}

function fileSizeLimit(): Disk {
  const limit = (pid: number | undefined, size: number | string): void => {
    if (pid !== undefined) execFileSync('prlimit', [`--pid=${pid}`, `--fsize=${size}:`])
  }
  return {
    method: 'prlimit',
    fill: (pid) => limit(pid, SIZE_LIMIT),
    free: (pid) => limit(pid, 'unlimited'),
    remove(): void {},
  }
}

/** A real file system to fill where this user may mount one, and a limit on file size elsewhere. */
export function createDisk(dir: string): Disk {
  mkdirSync(dir)
  const { status } = spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=64m,mode=700', 'tmpfs', dir])
  return status === 0 ? smallFileSystem(dir) : fileSizeLimit()
}
