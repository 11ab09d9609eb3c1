/** Hours east of UTC. Where an abbreviation has several meanings, the commonest in logs comes first. */
// biome-ignore format: a table, by region
const HOURS: Record<string, readonly number[]> = {
  WET: [0], WEST: [1], BST: [1, 6], CET: [1], CEST: [2], MET: [1], MEST: [2], MEZ: [1], MESZ: [2],
  EET: [2], EEST: [3], MSK: [3], TRT: [3], IDT: [3], WAT: [1], CAT: [2], SAST: [2], EAT: [3],
  GST: [4], PKT: [5], IST: [5.5, 2, 1], NPT: [5.75], ICT: [7], WIB: [7], WITA: [8], WIT: [9],
  HKT: [8], SGT: [8], MYT: [8], PHT: [8], JST: [9], KST: [9],
  AWST: [8], ACST: [9.5], ACDT: [10.5], AEST: [10], AEDT: [11], NZST: [12], NZDT: [13],
  NST: [-3.5], NDT: [-2.5], AST: [-4, 3], ADT: [-3], EST: [-5], EDT: [-4], CST: [-6, 8, -5], CDT: [-5, -4],
  MST: [-7], MDT: [-6], PST: [-8, 8], PDT: [-7], AKST: [-9], AKDT: [-8], HST: [-10], HDT: [-9],
  BRT: [-3], BRST: [-2], ART: [-3], CLT: [-4], CLST: [-3], COT: [-5], PET: [-5], UYT: [-3], VET: [-4],
}

/** The offsets, in seconds, that each zone abbreviation may stand for. */
export const ABBREVIATIONS: ReadonlyMap<string, readonly number[]> = new Map(
  Object.entries(HOURS).map(([name, hours]) => [name, hours.map((hour) => hour * 3600)]),
)
