import fs from 'node:fs';
import { expect, test } from 'vitest';
import { digest } from '../src/core/ids.js';
import { HOUR, iso, TestHome } from './support/home.js';
import { receiver } from './support/servers.js';

const CHECKPOINT = '.watchers/state/checkpoint.json';

/** A home with a trigger that nags and one that is snoozed, and its summary as format 3 packed a summary. */
async function remindingHome() {
  const t = new TestHome((await receiver()).config);
  const [nagging, snoozed] = [
    await t.add('file_exists', '/', '--nag', '2h'),
    await t.add('file_exists', '/'),
  ];
  await t.sweep();
  await t.ok('snooze', snoozed, '--until', '5h');
  await t.sweep();
  const { position, summary: current } = JSON.parse(t.read(CHECKPOINT));
  const fixture = new URL('fixtures/format-3/state/checkpoint.json', import.meta.url);
  const keys = Object.keys(JSON.parse(fs.readFileSync(fixture, 'utf8')).summary);
  const summary = Object.fromEntries(
    keys.map((key) => [key, current[key === 'followUps' ? 'toRemind' : key]]),
  );
  async function expectReminders() {
    const reminders = async () => (await t.told()).filter((told) => told.startsWith('reminder')).toSorted();
    t.travel(3 * HOUR);
    expect(await reminders()).toEqual([`reminder ${nagging}`]);
    t.travel(3 * HOUR);
    expect(await reminders()).toEqual([`reminder ${nagging}`, `reminder ${snoozed}`].toSorted());
  }
  return { t, position, summary, expectReminders };
}

test('a checkpoint of format 3 keeps its nags and snoozes', async () => {
  const { t, position, summary, expectReminders } = await remindingHome();
  const rest = JSON.stringify({ position, summary }).slice(1);
  t.write(CHECKPOINT, `{"digest":"${digest(rest)}",${rest}`);
  // The journal would give the same reminders, and so hide a checkpoint that was rejected.
  fs.rmSync(t.journalFile);
  await expectReminders();
});

test('a `restored` record of format 3 keeps its nags and snoozes', async () => {
  const { t, summary, expectReminders } = await remindingHome();
  const record = {
    v: 3,
    at: iso(t.now),
    type: 'restored',
    loss: 'journal-lost:1',
    summary,
    seq: summary.seq + 1,
  };
  t.write(t.journalFile, `${JSON.stringify(record)}\n`);
  fs.rmSync(t.path(CHECKPOINT));
  await expectReminders();
});
