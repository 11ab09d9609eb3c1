import { z } from 'zod'
import { duration, filePath, strings } from '../support/options.js'

const httpUrls = strings.refine(
  (urls) => urls.every((url) => /^https?:\/\//.test(url) && URL.canParse(url)),
  'expected a URL such as http://127.0.0.1:9200',
)

/** A name, a colon, and the base64 of `DOMAIN$DEPLOYMENT$...`. */
function isCloudId(id: string): boolean {
  const [, encoded = '', ...more] = id.split(':')
  const [domain, deployment] = Buffer.from(encoded, 'base64').toString().split('$')
  return more.length === 0 && Boolean(domain && deployment) && URL.canParse(`https://${deployment}.${domain}`)
}

/** How to reach an Elasticsearch or OpenSearch cluster. */
export const clusterOptions = z.strictObject({
  url: httpUrls.optional().describe('A node, or a list of nodes to share the requests.'),
  cloud_id: z
    .string()
    .refine(isCloudId, "expected a Cloud ID; copy all of it from the deployment's page")
    .optional()
    .describe('An Elastic Cloud deployment, in place of `url`.'),
  username: z.string().optional().describe('For basic authentication, with `password`.'),
  password: z.string().optional().describe('For basic authentication.'),
  api_key: z.string().optional().describe('An encoded API key.'),
  ca: filePath.optional().describe('A PEM file with the certificate authority to trust.'),
  gzip: z.boolean().default(false).describe('Compress request bodies.'),
  timeout: duration.prefault('60s').describe('The limit for one request, with all of its response.'),
})

export type ClusterOptions = z.output<typeof clusterOptions>
