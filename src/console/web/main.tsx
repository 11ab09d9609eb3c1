import { render } from 'preact'
import { App } from './app.js'
import { listenForShortcuts } from './keyboard.js'
import { applyTheme } from './theme.js'

applyTheme()
listenForShortcuts()
render(<App />, document.body)
