import * as http from 'node:http'
import * as https from 'node:https'

/** One request, with any headers: `fetch` will not send a Host or an Origin of the test's choosing. */
export function ask(url, { body = undefined, ...options } = {}) {
  return new Promise((resolve, reject) => {
    const method = body === undefined ? 'GET' : 'POST'
    const request = (url.startsWith('https') ? https : http).request(url, { method, ...options }, async (response) => {
      const text = Buffer.concat(await response.toArray()).toString()
      resolve({ status: response.statusCode, headers: response.headers, text, json: () => JSON.parse(text) })
    })
    request.on('error', reject).end(body)
  })
}
