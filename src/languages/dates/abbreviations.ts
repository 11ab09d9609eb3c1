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

/** The region that Java takes each of these names for. */
export const REGIONS: Record<string, string> = {
  'Atlantic/Canary': 'WET WEST',
  'Europe/Paris': 'CET CEST',
  MET: 'MET',
  'Asia/Famagusta': 'EET EEST',
  'Asia/Jerusalem': 'IDT',
  'Australia/Adelaide': 'ACST ACDT',
  'Australia/Sydney': 'AEST AEDT',
  'Pacific/Auckland': 'NZST NZDT',
  'America/St_Johns': 'NST NDT',
  'America/Halifax': 'AST ADT',
  'America/New_York': 'EST EDT',
  'America/Chicago': 'CST CDT',
  'America/Denver': 'MST MDT',
  'America/Los_Angeles': 'PST PDT',
  'America/Juneau': 'AKST AKDT',
}

/** Arizona, the Caribbean, Queensland and Darwin write these in summer too, and mean them. */
const KEPT_ALL_YEAR = ['MST', 'AST', 'AEST', 'ACST']

export interface Abbreviation {
  /** The offsets, in seconds, that it may stand for. */
  readonly offsets: readonly number[]
  /** Where it is the name for one season. */
  readonly region?: string
  /** Whether out of season it means the region's time on that day, as `PST` in July means Pacific time. */
  readonly followsRegion?: boolean
}

const regions = new Map(
  Object.entries(REGIONS).flatMap(([region, names]) => names.split(' ').map((name) => [name, region])),
)

export const ABBREVIATIONS: ReadonlyMap<string, Abbreviation> = new Map(
  Object.entries(HOURS).map(([name, hours]) => [
    name,
    {
      offsets: hours.map((hour) => hour * 3600),
      region: regions.get(name),
      followsRegion: !KEPT_ALL_YEAR.includes(name),
    },
  ]),
)

/** By region, Java's names that no English locale of Intl has. The second is for summer. */
// biome-ignore format: a table
export const NAMES_BEYOND_INTL: Readonly<Record<string, readonly string[]>> = {
  'Asia/Shanghai': ['CST'], 'Asia/Taipei': ['CST'], 'Asia/Seoul': ['KST'], 'Asia/Manila': ['PST'], 'Asia/Jakarta': ['WIB'],
  'Asia/Karachi': ['PKT'], 'Europe/Moscow': ['MSK'], 'Asia/Jerusalem': ['IST', 'IDT'], 'Europe/Dublin': ['GMT', 'IST'],
}
