const THEME_KEY = 'lazaret.theme'

/** The system's theme holds until one is chosen here. */
export function applyTheme(): void {
  document.documentElement.dataset.theme = localStorage.getItem(THEME_KEY) ?? 'system'
}

export function switchTheme(): void {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light'
  const next = (localStorage.getItem(THEME_KEY) ?? system) === 'dark' ? 'light' : 'dark'
  if (next === system) localStorage.removeItem(THEME_KEY)
  else localStorage.setItem(THEME_KEY, next)
  applyTheme()
}
