import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { signIn, useAction } from '../api.js'
import { Problem } from '../parts/states.js'

export function SignIn(): VNode {
  const [token, setToken] = useState('')
  const action = useAction()
  const submit = (event: Event): void => {
    event.preventDefault()
    action.run(() => signIn(token.trim()))
  }
  return (
    <main class="sign-in">
      <form class="card" onSubmit={submit}>
        <img src="icon.svg" alt="" width="44" height="44" />
        <h1>Sign in to lazaret</h1>
        <p class="muted">Review, correct and replay quarantined records.</p>
        <label class="field">
          <span>
            Token <small>a viewer's or an operator's</small>
          </span>
          <input
            type="password"
            autocomplete="current-password"
            required
            autofocus
            pattern="[ -~]+"
            value={token}
            onInput={(event) => setToken(event.currentTarget.value)}
          />
        </label>
        <Problem error={action.error} />
        <button type="submit" class="button primary" disabled={action.busy}>
          Sign in
        </button>
      </form>
    </main>
  )
}
