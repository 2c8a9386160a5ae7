import { execFileSync } from 'node:child_process';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import path from 'node:path';
import { expect, test } from 'vitest';
import { proxyFor } from '../src/system/proxies.js';
import { ROOT, TestHome } from './support/home.js';
import { closedPort, listen } from './support/servers.js';

const OK = 'HTTP/1.1 200 OK\r\nConnection: close\r\n';
const padded = (kib) => `${OK}X-Pad: ${'x'.repeat(kib * 1024)}\r\nContent-Length: 5\r\n\r\nhello`;

/** What the server writes, whether it then closes, and what comes of a watcher for the text "hello". */
const ANSWERS = {
  plain: [`${OK}Content-Length: 5\r\n\r\nhello`, true, 'triggered'],
  'no-length': [`${OK}\r\nhello`, true, 'triggered'],
  'long-headers': [padded(200), true, 'triggered'],
  'headers-past-the-limit': [padded(300), true, 'error'],
  'cut-short': [`${OK}Content-Length: 50\r\n\r\nhello`, true, 'error'],
  'bad-chunk': [`${OK}Transfer-Encoding: chunked\r\n\r\n5\r\nhello\r\nzz\r\n`, true, 'error'],
  'no-length-and-no-end': [`${OK}\r\nhello`, false, 'error'],
  upgrade: ['HTTP/1.1 101 Switching\r\nConnection: upgrade\r\nUpgrade: websocket\r\n\r\n', false, 'error'],
  'not-http': ['220 mail.example ESMTP\r\n', true, 'error'],
};

const outcomes = (t) =>
  Object.fromEntries(t.registry.map(({ id, status, last_error }) => [id, last_error ? 'error' : status]));

test.each(['directly', 'through a proxy'])('odd answers are read alike %s @long', async (route) => {
  const server = net.createServer((socket) =>
    socket.once('data', (request) => {
      const [answer, closes] = ANSWERS[/([\w-]+) HTTP/.exec(String(request))[1]];
      socket[closes ? 'end' : 'write'](answer);
    }),
  );
  const served = `http://127.0.0.1:${await listen(server)}`;
  const t = new TestHome();
  const origin = route === 'directly' ? served : `http://127.0.0.1:${await closedPort()}`;
  if (origin !== served) t.env.http_proxy = served;
  t.registry = Object.keys(ANSWERS).map((id) =>
    t.handWritten(id, 'http', { url: `${origin}/${id}`, text: 'hello', check_timeout: '3s' }),
  );
  await t.sweep();
  expect(outcomes(t)).toEqual(Object.fromEntries(Object.entries(ANSWERS).map(([id, row]) => [id, row[2]])));
});

test.each(['directly', 'through a proxy'])('https needs a trusted certificate %s', async (route) => {
  const t = new TestHome();
  execFileSync('sh', [path.join(ROOT, 'test/support/make-ca.sh'), t.directory], { stdio: 'ignore' });
  const keys = { key: t.read('server.key'), cert: t.read('server.pem') };
  const port = await listen(https.createServer(keys, (_request, response) => response.end('hello')));
  const tunnels = new Set();
  const proxy = http.createServer().on('connect', ({ url }, client) => {
    tunnels.add(url);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(net.connect(port, '127.0.0.1').on('error', () => {})).pipe(client);
  });
  if (route !== 'directly') t.env.https_proxy = `127.0.0.1:${await listen(proxy)}`;
  t.registry = [t.handWritten('w-1', 'http', { url: `https://localhost:${port}/`, text: 'hello' })];
  await t.sweep();
  expect(JSON.stringify(t.entry('w-1').last_error)).toContain('failed the TLS check');
  await t.sweep({ env: { NODE_EXTRA_CA_CERTS: t.path('ca.pem') } });
  expect(outcomes(t)).toEqual({ 'w-1': 'triggered' });
  expect([...tunnels]).toEqual(route === 'directly' ? [] : [`localhost:${port}`]);
});

test.each([
  ['http://shop.example/', { http_proxy: 'proxy:3128' }, 'http://proxy:3128'],
  ['https://shop.example/', { http_proxy: 'proxy:3128' }, undefined],
  ['https://shop.example/', { HTTPS_PROXY: 'https://proxy' }, 'https://proxy'],
  ['http://127.0.0.9/', { http_proxy: 'proxy', no_proxy: 'a.example, 127.0.0.0/8' }, undefined],
  ['http://128.0.0.9/', { http_proxy: 'proxy', no_proxy: '127.0.0.0/8,0.9,10.0.0.0/99' }, 'http://proxy'],
  ['http://[::1]:81/', { http_proxy: 'proxy', no_proxy: '::1' }, undefined],
  ['http://www.shop.example/', { http_proxy: 'proxy', NO_PROXY: '.Shop.example' }, undefined],
  ['http://workshop.example/', { http_proxy: 'proxy', no_proxy: 'shop.example' }, 'http://proxy'],
  ['http://shop.example:81/', { http_proxy: 'proxy', no_proxy: 'shop.example:80' }, 'http://proxy'],
  ['http://shop.example/', { http_proxy: 'proxy', no_proxy: '*' }, undefined],
])('%s with %j goes by %s', (url, env, proxy) => {
  expect(proxyFor(new URL(url), env)).toBe(proxy);
});
