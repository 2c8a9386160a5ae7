import { expect, test } from 'vitest';
import { masked, maskedText } from '../src/core/secrets/inline.js';
import { eventually, TestHome } from './support/home.js';
import { connect } from './support/mcp.js';
import { receiver, webServer } from './support/servers.js';

const HEX = '0f3a9c27d41e48b6a5c07d92e1b83f64';

test.each([
  [
    `https://cal.example/ical/ada/private-${HEX}/basic.ics`,
    'https://cal.example/ical/ada/[secret]/basic.ics',
  ],
  ['https://pod.example/u/x7Kq2mZ9pLw4Rt8v.rss', 'https://pod.example/u/[secret].rss'],
  [`https://a.example/?q=bonn&appid=${HEX}`, 'https://a.example/?q=bonn&appid=[secret]'],
  ['https://a.example/api?code=Zk3pQ9xL2mVb7Tn4', 'https://a.example/api?code=[secret]'],
  ['curl https://bob:hunter2@a.example/x', 'curl https://bob:[secret]@a.example/x'],
  ['mysqldump --password=hunter2 shop', 'mysqldump --password=[secret] shop'],
  ['mysql -u bob -phunter2 shop', 'mysql -u bob -p[secret] shop'],
  ['smbclient -U bob%hunter2 //nas/x', 'smbclient -U bob%[secret] //nas/x'],
  ['ldapsearch -x -w hunter2', 'ldapsearch -x -w [secret]'],
  ['curl -b session=hunter2 x', 'curl -b session=[secret] x'],
  ['env PGPASSWORD=hunter2 psql', 'env PGPASSWORD=[secret] psql'],
  ['curl -H "Authorization: Bearer abc123" x', 'curl -H "Authorization: Bearer [secret]" x'],
  ['https://shop.example/kettle-1700ml-Black-Stainless-Steel?colour=red&code=DE'],
  ['https://news.example/2027/01/04/ten-things-about-the-2027-budget.html'],
  ['ssh -p 2222 host --no-password true'],
  ['deploy --token $TOKEN'],
])('masked: %s', (text, shown = text) => expect(masked(text)).toBe(shown));

test.each([
  ['login password=hunter2 failed', 'login password=[secret] failed'],
  ['DB_PASSWORD = "two words"', 'DB_PASSWORD = "[secret]"'],
  ['password: swordfish', 'password: [secret]'],
  ['{"api_key": "Zk3p-Q9xL", "n": 1}', '{"api_key": "[secret]", "n": 1}'],
  ['Server=db;Uid=app;Pwd=hunter2;', 'Server=db;Uid=app;Pwd=[secret];'],
  ['redis://:pw@cache', 'redis://:[secret]@cache'],
  ['postgres://app:p/w#rd@db:5432/shop', 'postgres://app:[secret]@db:5432/shop'],
  ['401 for Bearer abc123.def', '401 for Bearer [secret]'],
  ['pushed with ghp_Zk3pQ9xL2mVb7Tn4Zk3pQ9xL', 'pushed with [secret]'],
  [`GET https://a.example/?token=${HEX}`, 'GET https://a.example/?token=[secret]'],
  [`https://git.example/commit/${HEX}`],
  ['https://tracker.example/browse?key=SHOP-12'],
  ['https://social.example:8443/@ada'],
  ['--- PASS: TestLogin, pass=12 fail=0 bypass=true'],
  ['Unexpected token: identifier. Bearer token missing.'],
  ['pip install sk-learn-extra-estimators'],
])('watched text: %s', (text, shown = text) => expect(maskedText(text, { keepsLinks: true })).toBe(shown));

test.each([
  String.raw`{\"password\":\"§\"}`,
  String.raw`msg="password=\"§\" sent"`,
  "['mysqldump', '--password', '§']",
  "['mysqldump', '-u', 'root', '-p§']",
  "ALTER USER app WITH PASSWORD '§';",
  "CREATE USER 'a'@'%' IDENTIFIED BY '§'",
  'Array ( [password] => § )',
  "define('DB_PASSWORD', '§');",
  'dial app:§@tcp(db:3306)/shop',
  '<password>§</password> sent',
  'SMTP_PW=§',
  'docker login -u me -p §',
  'sshpass -p § ssh -p 2222 host',
  '{"name":"DB_PASSWORD","value":"§"}',
  'next=%2Flogin%3Fpassword%3D§',
  '{&quot;password&quot;:&quot;§&quot;}',
  "{b'authorization': b'§'}",
  "{ user: 'a', pass: '§' }",
  'DB_PASSWORD | §',
  'wrong password: § for bob',
])('a printed password is hidden: %s', (form) => {
  for (const secret of ['Hunter2d', 'swordfish'])
    expect(maskedText(form.replace('§', secret))).toBe(form.replace('§', '[secret]'));
});

const UUID = '3f2b8c1e-9d4a-4b7e-8a21-0c5d6e7f8a90';
const keyBlock = (body) => `-----BEGIN RSA PRIVATE KEY-----\n${body}\n-----END RSA PRIVATE KEY-----\ndone`;

test.each([
  [keyBlock(`${HEX}\n${HEX}==`), keyBlock('[secret]')],
  ["b'authorization': b'Token Hunter3m'", "b'authorization': b'[secret]'"],
  [`https://hc-ping.example/${UUID}`, 'https://hc-ping.example/[secret]'],
  [`https://a.example/webhook/${UUID}`, 'https://a.example/webhook/[secret]'],
  [`GET https://shopping.example/orders/${UUID}?page=2 500`],
  ['/etc/passwd: Permission denied'],
  ['(using password: YES)'],
  ["Unexpected token: '}'"],
  ['reset password: user 4711 not found'],
  ['mysql -P3306'],
  ["['mysql', '-p', 'shop']"],
  ['{"error":"wrong password","code":"E42"}'],
  ['User | Password | Role'],
  ['DB_PASSWORD\nHunter6b\nDB_USER', 'DB_PASSWORD\n[secret]\nDB_USER'],
])('output: %s', (text, shown = text) => expect(maskedText(text)).toBe(shown));

test('a secret that a command gives is hidden when a job prints it', async () => {
  const hook = await receiver();
  const t = new TestHome();
  t.write('vault', 'correct-horse-77');
  t.config(`${hook.config}[github]\ntoken = { command = "cat ${t.path('vault')}" }`);
  const id = await t.add('run', '--', t.allowedScript('job', `echo "using $(cat ${t.path('vault')})"`));
  await eventually(() => expect(hook.told()).toEqual([`triggered ${id}`]));
  const { stdout } = await t.ok('logs', id);
  expect(stdout).toContain('using [secret]');
  expect(JSON.stringify(hook.taken()) + t.read(t.journalFile) + t.read(t.registryFile)).not.toContain(
    'horse',
  );
});

test('the secrets of an address or a command reach no message, calendar or agent, and stay stored @long', async () => {
  const site = await webServer(({ url }) => ({ body: `You asked for ${url}` }));
  const t = new TestHome();
  const url = `${site.url.replace('//', '//bob:hunter2@')}/private-${HEX}/x?feed=${HEX}`;
  const page = await t.add('http', url, '--match', 'asked.*', '--by', '3d');
  const command = await t.add(
    'shell',
    `${t.allowedScript('db', 'echo "$1"')} --password=hunter2`,
    '--by',
    '3d',
  );
  const agent = await connect(t);
  const shown = await agent.call('show', { id: page });
  await agent.call('edit', { id: page, title: 'Calendar', config: shown.config });
  expect((await t.json('show', page)).config.url).toBe(url);

  const outside = [shown, await agent.call('list'), (await t.ok('calendar')).stdout.replaceAll('\r\n ', '')];
  const messages = await t.sweep();
  expect(messages.map(({ watchers }) => watchers[0].id).sort()).toEqual([page, command].sort());
  expect(JSON.stringify([outside, messages])).not.toMatch(new RegExp(`hunter2|${HEX}`));
});

test("an item's link is whole, unless it repeats the feed's own token @long", async () => {
  const links = [
    `https://git.example/commit/${'9fceb02d'.repeat(5)}`,
    `https://pod.example/1.mp3?feed=${HEX}`,
  ];
  const items = [];
  const site = await webServer(() => ({
    body: `<rss version="2.0"><channel><title>Log</title>${items.join('')}</channel></rss>`,
  }));
  const t = new TestHome();
  await t.add('feed', `${site.url}/${HEX}.rss`, '--max-events', '5');
  const told = [];
  for (const [index, link] of links.entries()) {
    items.unshift(`<item><title>Item ${index}</title><link>${link}</link></item>`);
    told.push(...(await t.sweep()));
  }
  expect(told.map(({ watchers }) => watchers[0].url)).toEqual([links[0], 'https://pod.example/1.mp3']);
  expect(JSON.stringify(told)).not.toContain(HEX);
});
