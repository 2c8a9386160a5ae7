import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { serve } from '@hono/node-server';
import { codeOf, messageOf, UserError } from '../core/errors.js';
import { history } from '../views/history.js';
import type { Home } from '../home/home.js';
import { appFor } from './app.js';

const LOOPBACK = '127.0.0.1';

/** Starts the page, and gives its address. The home is opened for each request, so that any change shows at the next load. */
export async function servePage(openHome: () => Home, port: number): Promise<string> {
  const token = randomBytes(24).toString('hex');
  const { fetch } = appFor(openHome, token);
  const server = serve({ fetch, port, hostname: LOOPBACK, overrideGlobalObjects: false });
  try {
    await once(server, 'listening');
  } catch (error) {
    const why = codeOf(error) === 'EADDRINUSE' ? 'is in use' : `cannot be used (${messageOf(error)})`;
    throw new UserError((name) => `Port ${port} ${why}. Give another ${name('port')}, or 0 for a free one.`);
  }
  const url = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/${token}/`;
  // Only the first reading of the journal covers the whole file, so that reading is done before anybody can
  // wait for a page.
  await fetch(new Request(url, { headers: { host: LOOPBACK } }));
  try {
    history(openHome());
  } catch (error) {
    // The page that needs the history will show the error.
    if (!(error instanceof UserError) && !codeOf(error)) throw error;
  }
  return url;
}
