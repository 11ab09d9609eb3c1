const NAME = /^[A-Za-z]\w{0,63}$/

/** An error code from users' code. It becomes a metric's label, so anything but a short name gives way to `fallback`. */
export function ownCode(code: string | undefined, fallback: string): string {
  return code !== undefined && NAME.test(code) ? code : fallback
}
