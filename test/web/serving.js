import { once } from 'node:events';
import http from 'node:http';
import { expect } from 'vitest';
import { eventually } from '../support/home.js';

/** Starts `serve` on a test's home. `get` and `post` take an address relative to the printed one. */
export async function serve(t, ...flags) {
  const { output } = t.start(['serve', '--port', '0', ...flags]);
  await eventually(() => expect(output.stdout, output.stderr).toContain('\n'));
  const url = new URL(output.stdout.trim());
  async function send(method, address, headers, body) {
    const [response] = await once(
      http.request(new URL(address, url), { method, headers }).end(body),
      'response',
    );
    return {
      status: response.statusCode,
      headers: response.headers,
      text: Buffer.concat(await response.toArray()).toString(),
    };
  }
  const asForm = { 'content-type': 'application/x-www-form-urlencoded', origin: url.origin };
  const post = (address, form, headers) =>
    send('POST', address, { ...asForm, ...headers }, String(new URLSearchParams(form)));
  return {
    url,
    output,
    get: (address, headers) => send('GET', address, headers),
    post,
    /** Posts a form, and gives the page that it leads to. */
    submit: async (address, form) => send('GET', (await post(address, form)).headers.location),
  };
}
