import type { VNode } from 'preact'

const CIRCLE = 'M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5z'

const PATHS = {
  pulse: 'M1.5 8h3l2-5 3 10 2-5h3',
  layers: 'M8 2l6 3-6 3-6-3zM2 8l6 3 6-3M2 11l6 3 6-3',
  list: 'M5.5 4H14M5.5 8H14M5.5 12H14M2.3 4h.1M2.3 8h.1M2.3 12h.1',
  replay: 'M2.7 6.2A5.6 5.6 0 1 1 2.6 9.6M2.3 2.6v3.8h3.8',
  trash: 'M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9',
  eye: 'M1.5 8C3 5 5.3 3.5 8 3.5S13 5 14.5 8C13 11 10.7 12.5 8 12.5S3 11 1.5 8zM8 6.2a1.8 1.8 0 1 0 0 3.6 1.8 1.8 0 0 0 0-3.6z',
  pencil: 'M2.5 13.5l.7-3.2 7.8-7.8 2.5 2.5-7.8 7.8zM9.5 4L12 6.5',
  check: 'M3.5 8.5l3 3 6-7',
  cross: 'M4 4l8 8M12 4l-8 8',
  good: `${CIRCLE}M5.4 8.2l1.8 1.8 3.4-3.8`,
  info: `${CIRCLE}M8 7.5V11M8 5v.1`,
  alert: 'M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.4 10.4L14 14',
  lock: 'M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 0 1 5 0v2',
  keyboard: 'M1.5 4h13v8h-13zM5.5 9.7h5M4.2 6.7h.1M6.7 6.7h.1M9.2 6.7h.1M11.7 6.7h.1',
  contrast: `${CIRCLE}M8 1.75v12.5M8 6l3-3M8 9.5l5-5M8 13l6-6`,
  exit: 'M6.5 2.5h-4v11h4M6.5 8H14M11 5l3 3-3 3',
  next: 'M6 3.5L10.5 8 6 12.5',
}

export type IconName = keyof typeof PATHS

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  )
}
