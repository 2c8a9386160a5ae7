import fs from 'node:fs';
import https from 'node:https';
import { expect, test } from 'vitest';
import { useScratchCrontab } from './support/crontab.js';
import { TestHome } from './support/home.js';
import { makeCertificates } from './support/imap.js';
import { closedPort, listen, receiver, webServer } from './support/servers.js';

test("a sweep with no variables uses the config's proxy, and hides the proxy's password", async () => {
  const [proxy, hook] = [await webServer(() => ({ body: 'hello' })), await receiver()];
  const url = `http://127.0.0.1:${await closedPort()}/page`;
  const t = new TestHome(
    `[network]\nproxy = "http://ada:pr0xy-passw0rd@127.0.0.1:${proxy.port}"\nno_proxy = ["127.0.0.1:${hook.port}"]\n${hook.config}`,
  );
  t.registry = [
    t.handWritten('page', 'http', { url, text: 'hello' }),
    t.handWritten('shell', 'shell', { command: t.allowedScript('show', 'echo "via $https_proxy"') }),
  ];
  await t.sweep();
  expect(hook.told().toSorted()).toEqual(['triggered page', 'triggered shell']);
  expect(proxy.requests).toMatchObject([
    { url, headers: { 'proxy-authorization': `Basic ${btoa('ada:pr0xy-passw0rd')}` } },
  ]);
  expect(JSON.stringify(hook.taken()) + t.stateText()).not.toContain('pr0xy-passw0rd');
});

test("the config's authorities are trusted, and a file that is not there is refused", async () => {
  const { ca, cert, key } = makeCertificates();
  const server = https.createServer(
    { cert: fs.readFileSync(cert), key: fs.readFileSync(key) },
    (_request, response) => response.end('hello'),
  );
  const t = new TestHome();
  t.registry = [
    t.handWritten('page', 'http', { url: `https://localhost:${await listen(server)}/`, text: 'hello' }),
  ];
  expect(await t.answer('page')).not.toBe('yes');
  t.config('[network]\nauthorities = "company.pem"');
  await t.refuses(['add', 'timer', '1h'], 'network.authorities', 'company.pem');
  fs.copyFileSync(ca, t.path('.watchers/company.pem'));
  expect(await t.answer('page')).toBe('yes');
});

test('add names what only the shell has, until the config or the crontab has it too', async () => {
  const api = await webServer(() => ({ status: 503 }));
  const github = `[github]\napi_url = "${api.url}"\n`;
  const t = new TestHome(github);
  const table = useScratchCrontab(t);
  await t.ok('cron', 'install', '--with', 'cron');
  const env = { HTTPS_PROXY: api.url, GH_TOKEN: 'only-in-the-shell' };
  const lacking = async (...args) => {
    const { stderr } = await t.ok('add', ...args, '--then', 'x', { env });
    expect(stderr).not.toContain(env.GH_TOKEN);
    return stderr.match(/\w+(?= is set in your shell)/g)?.toSorted() ?? [];
  };
  expect(await lacking('github_pr', 'acme/shop#1')).toEqual(['GH_TOKEN', 'HTTPS_PROXY']);
  expect(await lacking('timer', '1h')).toEqual(['HTTPS_PROXY']);
  t.config(`${github}[network]\nproxy = "${api.url}"`);
  t.write(table, `GH_TOKEN=another\n${t.read(table)}`);
  expect(await lacking('github_pr', 'acme/shop#2')).toEqual([]);
});
