import type { Governance } from './options.js'

function entry(owners: Record<string, string>, name: string | undefined): string | undefined {
  return name !== undefined && Object.hasOwn(owners, name) ? owners[name] : undefined
}

export function tenantOwnerOf({ owner }: Pick<Governance, 'owner'>, tenant: string | undefined): string | undefined {
  return owner && entry(owner.tenants, tenant)
}

/** Who answers for a failure: its tenant's owner, else its pipeline's, else the default. */
export function ownerOf(
  { owner }: Pick<Governance, 'owner'>,
  { pipeline, tenant }: { pipeline?: string; tenant?: string } = {},
): string | undefined {
  return owner && (entry(owner.tenants, tenant) ?? entry(owner.pipelines, pipeline) ?? owner.default)
}
