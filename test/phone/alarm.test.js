import { expect, test } from 'vitest';
import { useScratchCrontab } from '../support/crontab.js';
import { TestHome } from '../support/home.js';
import { hasNtfy, ntfyServer } from '../support/ntfy.js';

test.runIf(hasNtfy)('cron remove withdraws the alarm, though something is still watched', async () => {
  const ntfy = await ntfyServer({ ahead: true });
  const t = new TestHome(ntfy.config);
  const waiting = async () => (await ntfy.waiting()).map(({ title }) => title);
  useScratchCrontab(t);
  await t.ok('cron', 'install');
  await t.add('file_exists', 'none');
  await t.sweep();
  expect(await waiting()).toEqual([expect.stringMatching(/^Nothing has been checked on /)]);
  await t.ok('cron', 'remove');
  expect([await waiting(), await ntfy.news()]).toEqual([[], []]);
});
