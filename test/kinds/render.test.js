import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { eventually, has, isRoot, TestHome } from '../support/home.js';
import { html, productPage } from '../support/pages.js';
import { closedPort, webServer } from '../support/servers.js';

/** The browser is behind a script that notes each start, and lets it resolve no name. */
function homeWithBrowser(more = '') {
  const t = new TestHome();
  const program = t.script(
    'headless-shell',
    `echo "$@" >> ${t.path('starts')}\nexec chromium-headless-shell --host-resolver-rules="MAP * ~NOTFOUND, EXCLUDE 127.0.0.1" "$@"`,
  );
  t.config(`[sweep]\nerrors_after = 9\n[browser]\nprogram = "${program}"\n${more}`);
  return t;
}

const starts = (t) => t.read('starts').trim().split('\n');
const profiles = (t) => fs.readdirSync(t.path('.watchers/state/browser'));
const processes = (t) =>
  execFileSync('ps', ['-Awwo', 'args='], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes(`${t.home}/state/browser`));
const later = (markup, delay = 0) =>
  `<p>Loading…</p><script>setTimeout(() => { document.body.innerHTML = ${JSON.stringify(markup).replaceAll('</', '<\\/')} }, ${delay})</script>`;
const SPINS = '<p>a</p><script>fetch("/spinning").then(() => { for (;;); })</script>';

test('without the setting, render is refused', async () => {
  await new TestHome().refuses(
    ['add', 'http', 'http://127.0.0.1:1/', '--render', '--changed', '--then', 'x'],
    '[browser] program',
  );
});

describe.runIf(has('chromium-headless-shell'))('in Chromium', () => {
  test('doctor finds it, and tries the one that is named @long', async () => {
    const browser = async (t) => (await t.json('doctor')).find(({ check }) => check === 'browser');
    expect((await browser(new TestHome())).detail).toMatch(/program = "\/.*chromium-headless-shell"/);
    expect(await browser(homeWithBrowser())).toMatchObject({
      status: 'ok',
      detail: expect.stringContaining('Chrome'),
    });
    expect((await browser(new TestHome('[browser]\nprogram = "/bin/false"'))).status).toBe('failed');
  });

  test('one browser reads all pages as a person sees them, and leaves nothing', async () => {
    const t = homeWithBrowser();
    const file = `file://${t.write('private.txt', 'In stock')}`;
    const pages = {
      '/late': html(later('<p>In stock</p>', 1500)),
      '/alert': html(`<script>alert("Hello")</script>${later('<p>In stock</p>')}`),
      '/price': html(later(productPage({ price: 9 }), 300)),
      '/hidden': html('<style>b { display: none }</style><p>Sold out <b>In stock</b></p>'),
      '/file': html(
        `<p>No</p><script>fetch("${file}").then((r) => r.text()).then((text) => document.write("<p>" + text)); location = "${file}"</script>`,
      ),
      '/missing': { ...html('<p>In stock</p>'), status: 404 },
      '/to-file': { status: 302, headers: { location: file } },
    };
    const site = await webServer(({ url }) => pages[url] ?? { status: 404 });
    const stock = { render: true, selector: 'p', text: 'In stock' };
    t.registry = [
      ...Object.keys(pages).map((name) =>
        name === '/price'
          ? t.handWritten(name, 'price', { url: site.url + name, render: true, below: 10 })
          : t.handWritten(name, 'http', { url: site.url + name, ...stock }),
      ),
      t.handWritten('closed', 'http', { url: `http://127.0.0.1:${await closedPort()}`, ...stock }),
    ];
    expect((await t.told()).toSorted()).toEqual(['triggered /alert', 'triggered /late', 'triggered /price']);
    expect(t.registry.filter((entry) => entry.last_error).map(({ id }) => id)).toEqual([
      '/missing',
      '/to-file',
      'closed',
    ]);
    expect(starts(t)).toHaveLength(1);
    expect(starts(t)[0].includes('--no-sandbox')).toBe(isRoot);
    expect(profiles(t)).toEqual([]);
    await eventually(() => expect(processes(t)).toEqual([]));
    await t.run('sweep');
    expect(starts(t)).toHaveLength(1);
  });

  test('anybody but root keeps the sandbox', async () => {
    const t = homeWithBrowser();
    t.script('headless-shell', `echo "$@" >> ${t.path('starts')}`);
    t.registry = [t.handWritten('a', 'http', { url: 'http://127.0.0.1:1/', render: true, changed: true })];
    t.dropPrivileges();
    await t.sweep();
    expect(t.read('starts')).not.toContain('--no-sandbox');
    expect(t.entry('a').last_error).toContain('did not start');
  });

  test('headers go only to their origin, and not back to it from another', async () => {
    const [site, other] = [await webServer(), await webServer()];
    const away = (to) => ({ status: 302, headers: { location: to } });
    site.reply = ({ url }) =>
      ({
        '/': html(
          `<p>a</p><script src="/own"></script><script src="${other.url}/script"></script><script src="/away"></script><iframe src="${other.url}/frame"></iframe>`,
        ),
        '/away': away(`${other.url}/back`),
      })[url] ?? {};
    other.reply = ({ url }) =>
      ({
        '/back': away(`${site.url}/returned`),
        '/frame': html(`<script src="${site.url}/framed"></script><script>new Worker("/worker")</script>`),
        '/worker': { headers: { 'content-type': 'text/javascript' }, body: `fetch("${site.url}/worked")` },
      })[url] ?? {};
    const t = homeWithBrowser(
      `[http."${site.url}"]\nheaders = { Authorization = "Bearer sesame-1", Cookie = "id=sesame-2" }`,
    );
    await t.add('http', site.url, '--render', '--text', 'b');
    const sent = ({ requests }) =>
      Object.fromEntries(
        requests
          .filter(({ url }) => url !== '/favicon.ico')
          .map(({ url, headers }) => [url, JSON.stringify(headers).split('sesame').length - 1]),
      );
    expect(sent(site)).toEqual({ '/': 2, '/own': 2, '/away': 2, '/returned': 0, '/framed': 0, '/worked': 0 });
    expect(sent(other)).toEqual({ '/script': 0, '/back': 0, '/frame': 0, '/worker': 0 });
  });

  test('frames and redirects within the origin get its headers, and no frame loads pictures, fonts or media @long', async () => {
    const unneeded =
      '<style>@font-face { font-family: a; src: url(/font) }</style><p style="font-family: a">a</p><img src="/image"><video src="/media"></video>';
    const other = await webServer(() => html(unneeded));
    const pages = {
      '/': { status: 302, headers: { location: '/home' } },
      '/home': html(
        `${unneeded}<script>eval = null; fetch("/data")</script><iframe src="/frame"></iframe><iframe src="${other.url}/frame"></iframe>`,
      ),
      '/frame': html('<script src="/framed"></script>'),
    };
    const site = await webServer(({ url }) => pages[url] ?? {});
    const t = homeWithBrowser(`[http."${site.url}"]\nheaders = { Authorization = "Bearer sesame" }`);
    await t.add('http', site.url, '--render', '--text', 'b');
    const asked = ({ requests }) => requests.filter(({ url }) => url !== '/favicon.ico');
    expect(
      asked(site)
        .map(({ url }) => url)
        .toSorted(),
    ).toEqual(['/', '/data', '/frame', '/framed', '/home']);
    expect(asked(site).filter(({ headers }) => !headers.authorization)).toEqual([]);
    expect(asked(other).map(({ url }) => url)).toEqual(['/frame']);
  });

  test('a page that spins ends at its deadline; a killed sweep leaves no process, and no profile past the next @long', async () => {
    const site = await webServer(() => html(SPINS));
    const t = homeWithBrowser();
    const spinning = (timeout) => [
      t.handWritten('a', 'http', { url: site.url, render: true, text: 'b', check_timeout: timeout }),
    ];
    t.registry = spinning('4s');
    expect(await t.told()).toEqual([]);
    expect(t.entry('a').last_error).toContain('did not finish in 4s');
    await eventually(() => expect(processes(t)).toEqual([]));

    t.registry = spinning('5m');
    site.requests.length = 0;
    const { child, done } = t.start(['sweep', '--force']);
    await eventually(() => expect(site.requests.map(({ url }) => url)).toContain('/spinning'));
    expect(processes(t)).not.toEqual([]);
    child.kill('SIGKILL');
    await done;
    await eventually(() => expect(processes(t)).toEqual([]));
    expect(profiles(t)).toHaveLength(1);
    await t.ok('cancel', 'a');
    await t.run('sweep');
    expect(profiles(t)).toEqual([]);
  });
});
