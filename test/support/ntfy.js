import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { eventually, has, scratchDirectory } from './home.js';
import { closedPort } from './servers.js';

const PROGRAM = process.env.WATCHERS_TEST_NTFY ?? 'ntfy';
export const hasNtfy = Boolean(process.env.WATCHERS_TEST_NTFY) || has('ntfy');
export const REPLY_TOPIC = 'taps-Zq81xTmw0';

/** The real server, closed to all but one account. Anybody may write to the reply topic, and nobody else read it. */
export async function ntfyServer({ isOpen = false, burst = 100_000, ahead = false, hasCache = true } = {}) {
  const [directory, port] = [scratchDirectory(), await closedPort()];
  const url = `http://127.0.0.1:${port}`;
  const config = path.join(directory, 'server.yml');
  const settings = {
    'listen-http': `127.0.0.1:${port}`,
    ...(hasCache && {
      'cache-file': path.join(directory, 'cache.db'),
      'cache-startup-queries': 'pragma synchronous = off;',
    }),
    'auth-file': path.join(directory, 'auth.db'),
    'auth-default-access': isOpen ? 'read-write' : 'deny-all',
    'visitor-request-limit-burst': burst,
  };
  fs.writeFileSync(config, JSON.stringify(settings));
  const env = { PATH: process.env.PATH, NTFY_CONFIG_FILE: config, NTFY_PASSWORD: 'secret' };
  let stop;
  async function start() {
    const server = spawn(PROGRAM, ['serve'], { env, stdio: 'ignore' });
    const exited = once(server, 'exit');
    stop = () => (server.kill(), exited);
    await eventually(() => fetch(`${url}/v1/health`));
  }
  onTestFinished(() => stop());
  await start();
  const admin = (...args) => promisify(execFile)(PROGRAM, args, { env });
  await admin('user', 'add', '--role=admin', 'ada');
  // Without a tier, all requests from one address share one login, and a request that overlaps another may get a 403.
  // A tier's burst is the server's own while the tier allows fewer than twenty times as many messages.
  await admin('tier', 'add', `--message-limit=${19 * burst}`, 'own');
  await admin('user', 'change-tier', 'ada', 'own');
  await admin('access', 'everyone', REPLY_TOPIC, 'write-only');
  const { stdout, stderr } = await admin('token', 'add', 'ada');
  const [token] = /tk_\w+/.exec(stdout + stderr);

  let since = 'all';
  const post = async (to, body, method = 'POST') => {
    const response = await fetch(to, { method, body });
    expect(response.status, await response.text()).toBe(200);
  };
  return {
    url,
    token,
    config: `[channels.phone]\ntype = "ntfy"\nurl = "${url}/news"\ntoken = "${token}"\nreplies = "${url}/${REPLY_TOPIC}"\nahead = ${ahead}\n`,
    stop: () => stop(),
    start,
    /** What the server has yet to deliver. */
    async waiting() {
      const headers = { authorization: `Bearer ${token}` };
      const lines = (await (await fetch(`${url}/news/json?poll=1&sched=1`, { headers })).text()).split('\n');
      return lines
        .flatMap((line) => (line ? JSON.parse(line) : []))
        .filter(({ time, event }) => event === 'message' && time * 1000 > Date.now());
    },
    /** What the phone has been sent since it last looked. */
    async news() {
      const headers = { authorization: `Bearer ${token}` };
      const text = await (await fetch(`${url}/news/json?poll=1&since=${since}`, { headers })).text();
      const messages = text
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line));
      since = messages.at(-1)?.id ?? since;
      return messages.filter(({ event }) => event === 'message');
    },
    /** Does what the app does: the button's own request, with no login. */
    tap(message, label) {
      const button = message.actions.find((action) => action.label === label);
      return post(button.url, button.body, button.method);
    },
    write: (body) => post(`${url}/${REPLY_TOPIC}`, body),
  };
}
