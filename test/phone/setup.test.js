import fs from 'node:fs';
import { expect, test } from 'vitest';
import { MAIL_PROVIDERS } from '../../src/services/mail/providers.js';
import { useScratchCrontab } from '../support/crontab.js';
import { eventually, has, TestHome } from '../support/home.js';
import { mailbox, ME } from '../support/imap.js';
import { hasNtfy, ntfyServer } from '../support/ntfy.js';
import { BOT_TOKEN, CHAT, telegramServer } from '../support/telegram.js';
import { tmuxServer } from '../support/tmux.js';

/** Runs `setup` in a terminal of 80 columns. `answer` waits until the open question has some words, and then types. */
function terminal(t, flags = '') {
  t.installCommand();
  const table = useScratchCrontab(t);
  t.env.LANG = 'C.UTF-8';
  const tmux = tmuxServer(
    t,
    'setup',
    `PATH=${t.env.PATH} watchers setup ${flags}; echo "exit $?"; sleep 600`,
  );
  const screen = () => tmux('capture-pane', '-p', '-S', '-');
  const shows = (words) => eventually(() => expect(screen()).toContain(words));
  async function answer(question, ...keys) {
    await eventually(() => expect(screen().split('◆').at(-1)).toMatch(new RegExp(`^[^◇]*${question}[^◇]*└`)));
    tmux('send-keys', ...keys);
  }
  return { screen, shows, answer, table };
}

test('without a terminal, setup names init', () => new TestHome().refuses(['setup'], 'watchers init'));

test.runIf(has('tmux') && hasNtfy)(
  'setup leads from an empty home to a tap, a mail account and a reminder @long',
  async () => {
    const [phone, box, t] = [await ntfyServer({ isOpen: true }), await mailbox(), new TestHome()];
    const { screen, shows, answer, table } = terminal(t);
    await answer('Where should messages go', 'Enter');
    await answer('Which ntfy server', phone.url, 'Enter');
    await answer('Have you subscribed', 'Enter');
    const [topic] = /watchers-\w{20}/.exec(screen());
    const message = await eventually(async () =>
      JSON.parse(await (await fetch(`${phone.url}/${topic}/json?poll=1`)).text()),
    );
    expect(t.exists('.watchers/config.toml')).toBe(false);
    await phone.tap(message, 'Done');

    await answer('Add a mail account', 'Enter');
    for (const password of ['wrong', 'secret']) {
      await answer('Your mail address', ME, 'Enter');
      await answer('Who keeps that mail', 'Up', 'Enter');
      await answer('Its IMAP server', `127.0.0.1:${box.port}`, 'Enter');
      await answer('How is that port secured', 'Up', 'Enter');
      await answer('Your login name', 'Enter');
      await answer('The password', password, 'Enter');
      if (password === 'secret') break;
      await answer('Try this step again', 'Enter');
      expect(t.read('.watchers/config.toml')).not.toMatch(/^\[mail/m);
      await answer('Add a mail account', 'Enter');
    }
    await answer('Check your watchers', 'Enter');
    await answer('first reminder', 'Enter');
    await answer('Of what', 'Call the dentist', 'Enter');
    await answer('When', 'Enter');
    await shows('exit 0');

    expect([t.registry[0].title, t.read(table)]).toEqual([
      'Call the dentist',
      expect.stringContaining(' sweep '),
    ]);
    expect(fs.statSync(t.path('.watchers/secrets/mail.main.password')).mode & 0o777).toBe(0o600);
    expect(t.read('.watchers/config.toml')).not.toContain('"secret"');
    expect(
      (await t.json('doctor')).filter(({ status, check }) => status !== 'ok' && !/cron|TMUX/.test(check)),
    ).toEqual([]);
  },
);

test.runIf(has('tmux'))(
  "setup finds a Telegram chat, keeps the config's comments, and can be interrupted",
  async () => {
    const bot = await telegramServer();
    const before = '# Mine.\ntimezone = "UTC" # home\n';
    const t = new TestHome(before);
    const { screen, shows, answer } = terminal(t, `--telegram-api ${bot.url}`);
    await answer('Where should messages go', 'Down', 'Enter');
    await answer('token', BOT_TOKEN, 'Enter');
    bot.write('hi', { from: 666 });
    bot.write('/start');
    await answer('Mallory', 'n');
    await answer('Ada', 'y');
    await answer('Add a mail account', 'C-c');
    await shows('exit 130');
    const config = t.read('.watchers/config.toml');
    expect([
      config.startsWith(before),
      config.includes(`chat_id = ${CHAT}`),
      (config + screen()).includes(BOT_TOKEN),
    ]).toEqual([true, true, false]);
    await t.sweep();
    expect(bot.sent).toHaveLength(1);
  },
);

async function untilTheAddress(t, address) {
  const { answer, ...rest } = terminal(t);
  await answer('Where should messages go', 'Up', 'Enter');
  await answer('Add a mail account', 'Enter');
  await answer('Your mail address', address, 'Enter');
  return { answer, ...rest };
}

test.each([
  ['yahoo.co.jp', 'imap.mail.yahoo.co.jp'],
  ['yahoo.co.uk', 'imap.mail.yahoo.com'],
  ['hotmail.de', 'outlook.office365.com'],
  ['live.io', undefined],
  ['fastmail.xyz', undefined],
  ['yahoo.ab.cd', undefined],
])('the server of %s is %s', (domain, host) => {
  expect(MAIL_PROVIDERS.find(({ domains }) => domains.includes(domain))?.host).toBe(host);
});

// The test stops before the password, so Apple's server is never reached.
test.runIf(has('tmux'))(
  'setup does not take an address of your own domain for the iCloud login',
  async () => {
    const { answer, shows } = await untilTheAddress(new TestHome(), 'ada@own.example');
    await answer('Who keeps that mail', 'Up', 'Up', 'Enter');
    await answer('Your login name.*icloud.com', 'Enter');
    await shows('Type an answer');
  },
);

test.runIf(has('tmux'))(
  'what setup wrote works after the home has moved, and keeps the address as an alias @long',
  async () => {
    const [box, t] = [await mailbox(), new TestHome()];
    const { answer, shows } = await untilTheAddress(t, 'ada@own.example');
    await answer('Who keeps that mail', 'Up', 'Enter');
    await answer('Its IMAP server', `127.0.0.1:${box.port}`, 'Enter');
    await answer('How is that port secured', 'Up', 'Enter');
    await answer('Your login name', ME, 'Enter');
    await answer('The password', 'secret', 'Enter');
    await answer('Check your watchers', 'C-c');
    await shows('exit 130');
    const config = t.read('.watchers/config.toml');
    expect(config).toMatch(/^aliases = \[ ?"ada@own.example" ?\]$/m);
    expect(config).not.toContain(t.directory);
    const id = await t.add('mail_search', 'from:ann@roofer.example');
    const moved = new TestHome();
    fs.renameSync(t.home, moved.home);
    expect(await moved.answer(id)).toBe('not_yet');
  },
);

test('a secret that an older setup named by its absolute path is found in the moved home', async () => {
  const box = await mailbox();
  const named = (file) => box.config(`password = { file = "${file}" }`, 'main');
  const t = new TestHome();
  t.config(named(t.path('ada/.watchers/secrets/mail.main.password')));
  t.write('.watchers/secrets/mail.main.password', 'secret\n');
  t.registry = [t.handWritten('w-1', 'mail_search', { query: 'from:ann@roofer.example' })];
  expect(await t.answer('w-1')).toBe('not_yet');

  t.write('.watchers/secrets/mail.main.password', 'of another account\n');
  t.write('ada/.watchers/secrets/mail.main.password', 'secret\n');
  expect(await t.answer('w-1')).toBe('not_yet');
});
