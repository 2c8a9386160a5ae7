import { createHmac } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { channels } from '../../src/channels/table.js';
import { MINUTE, SECOND, TestHome } from '../support/home.js';
import { receiver, webServer } from '../support/servers.js';
import { SECRET, services } from './services.js';

const HOSTILE = '<!channel> @everyone <@1> **b** _i_ `c` [a](b) ||s|| &amp; $(touch x)';

test('every channel that can fail is under this contract', () => {
  expect([...Object.keys(services), 'stdout'].toSorted()).toEqual(Object.keys(channels).toSorted());
});

describe.each(Object.entries(services))('%s', (_name, { open, limit = Infinity, isForProgram }) => {
  async function setUp({ printed = 'done', more = '', ...fields } = {}) {
    const t = new TestHome();
    const service = await open(t);
    t.config(service.config + more);
    t.write('printed', printed);
    t.registry = [
      t.handWritten('w-1', 'shell', { command: t.allowedScript('probe', 'cat ~/printed') }, fields),
    ];
    return { t, service };
  }
  const [afterTitle, beforeSeen] = isForProgram ? [': ', 'Seen: '] : ['\n', ''];
  const textOf = (title, printed) =>
    `${title}${afterTitle}Act on w-1.\n${beforeSeen}probe exited 0: ${printed}\nNo longer watched. To go on: watchers renew w-1\nWhen it is done: watchers ack `;
  const TEXT = expect.stringMatching(`^${textOf('Title of w-1', 'done').replaceAll('.', '\\.')}e-\\w+$`);

  test('refused: stays owed with the secret hidden; taken: goes once @long', async () => {
    const { t, service } = await setUp();
    service.mode = 'refusing';
    const { code, stdout, stderr } = await t.run('sweep');
    expect(code).toBe(1);
    expect(stdout + stderr + t.stateText() + (await t.run('status')).stdout).not.toContain(SECRET);
    service.mode = 'up';
    await t.ok('sweep');
    await t.ok('sweep');
    expect(service.texts).toEqual([TEXT]);
  });

  test('unknown: goes again, and says that it may be a repeat @long', async () => {
    const { t, service } = await setUp({ more: 'timeout = "3s"' });
    service.mode = 'silent';
    expect((await t.run('sweep')).code).toBe(1);
    service.mode = 'up';
    t.config(service.config);
    await t.ok('sweep');
    expect(service.texts).toEqual([TEXT, expect.stringMatching(/ack e-\w+\nThis may be a repeat/)]);
  });

  test('throttled: waits as long as it is told to @long', async () => {
    const { t, service } = await setUp();
    service.mode = 'throttling';
    await t.sweep();
    service.mode = 'up';
    t.travel(10 * SECOND);
    await t.sweep();
    expect(service.texts).toEqual(service.delaysWhenThrottled ? [] : [TEXT]);
    t.travel(MINUTE);
    await t.ok('sweep');
    expect(service.texts).toEqual([TEXT]);
  });

  test.each(['', 'x'])(
    'too long, with the limit at or inside an emoji (%j): the watched text goes first, then the end of the action @long',
    async (pad) => {
      const { t, service } = await setUp({ escalate: `Call${pad} them ${'🙂'.repeat(3000)}` });
      await t.ok('sweep');
      const [text] = service.texts;
      expect(text.startsWith(`Title of w-1${afterTitle}Call${pad} them 🙂🙂`)).toBe(true);
      expect([text.isWellFormed(), text.includes('\ufffd'), text.includes('probe exited')]).toEqual([
        true,
        false,
        limit === Infinity,
      ]);
      expect(text.length).toBeLessThanOrEqual(limit);
    },
  );

  test('hostile text stays text', async () => {
    const { t, service } = await setUp({
      printed: `\u001b[31m${HOSTILE}`,
      title: '# Title\r\nBcc: x@evil.example',
    });
    await t.ok('sweep');
    expect(service.texts.map((text) => text.replace(/e-\w+$/, 'ID'))).toEqual([
      `${textOf('# Title Bcc: x@evil.example', HOSTILE)}ID`,
    ]);
  });
});

test('a webhook with a secret signs the exact body', async () => {
  const hook = await receiver('hook', 'secret = { env = "KEY" }');
  await new TestHome(hook.config).ok('notify-test', { env: { KEY: 'shared-key' } });
  const [{ body, headers }] = hook.requests;
  expect(JSON.parse(body).type).toBe('test');
  expect(headers['x-watchers-signature']).toBe(
    `sha256=${createHmac('sha256', 'shared-key').update(body).digest('hex')}`,
  );
});

test('proxy variables are honoured', async () => {
  const [hook, proxy] = [await receiver(), await webServer()];
  const t = new TestHome(hook.config);
  await t.ok('notify-test', { env: { HTTP_PROXY: proxy.url } });
  await t.ok('notify-test', { env: { http_proxy: proxy.url, no_proxy: '127.0.0.1' } });
  expect([proxy.requests.map(({ url }) => url), hook.requests.length]).toEqual([[`${hook.url}/hook`], 1]);
});
