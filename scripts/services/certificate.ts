import { chmod } from 'node:fs/promises'
import { join } from 'node:path'
import { run } from './programs.js'
import { LOOPBACK } from './server.js'

export interface CertificateFiles {
  readonly certificate: string
  readonly key: string
}

export function certificateFiles(dir: string): CertificateFiles {
  return { certificate: join(dir, 'certificate.pem'), key: join(dir, 'key.pem') }
}

/** Writes a self-signed certificate for loopback, which is thus its own authority. */
export async function createCertificate(dir: string): Promise<CertificateFiles> {
  const files = certificateFiles(dir)
  await run('openssl', [
    ...['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-days', '3650', '-subj', '/CN=localhost'],
    ...['-addext', `subjectAltName=DNS:localhost,IP:${LOOPBACK}`, '-keyout', files.key, '-out', files.certificate],
  ])
  await chmod(files.key, 0o600)
  return files
}
