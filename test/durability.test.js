import fs from 'node:fs';
import { expect, test } from 'vitest';
import { eventually, MINUTE, TestHome } from './support/home.js';
import { receiver } from './support/servers.js';

/** A home whose watchers will all fire in the next sweep. */
async function aboutToFire(...ids) {
  const hook = await receiver();
  const t = new TestHome(hook.config);
  t.registry = ids.map((id) => t.handWritten(id, 'file_exists', { path: t.write('here') }));
  return { hook, t };
}

test('the journal is flushed before the registry is replaced, and before a message is sent', async () => {
  const { hook, t } = await aboutToFire('w-1');
  const files = { journal: t.journalFile, registry: t.registryFile, trace: t.path('trace') };
  await t.ok('sweep', { env: { TEST_TRACE: JSON.stringify(files) } });
  const steps = JSON.parse(t.read('trace'));
  expect(steps.slice(steps.indexOf('write event'), steps.indexOf('write receipt') + 2)).toEqual([
    'write event',
    'flush',
    'replace registry',
    'write attempt',
    'flush',
    'send',
    'write receipt',
    'flush',
  ]);
  expect(hook.told()).toEqual(['triggered w-1']);
});

test.each([
  ['sweep', ['sweep'], 'triggered', ['triggered w-1']],
  ['cancel', ['cancel', 'w-1'], 'cancelled', []],
])('what an editor saves while %s is writing the registry is kept', async (_name, args, status, told) => {
  const { hook, t } = await aboutToFire('w-1');
  const added = t.handWritten('w-2', 'file_exists', { path: t.path('never') });
  const draft = t.write('draft', JSON.stringify([...t.registry, added]));
  await t.ok(...args, { env: { TEST_EDITOR: JSON.stringify({ registry: t.registryFile, draft }) } });
  expect(t.exists(draft), 'the editor never got to save').toBe(false);
  expect(t.registry).toMatchObject([{ id: 'w-1', status }, added]);
  await t.sweep();
  expect(hook.told()).toEqual(told);
});

test("what an editor saves just after a sweep has replaced the registry is not taken for the sweep's own", async () => {
  const { hook, t } = await aboutToFire('w-1');
  const draft = t.write('draft', '[{');
  const editor = { registry: t.registryFile, draft, call: 'renameSync' };
  await t.run('sweep', { env: { TEST_EDITOR: JSON.stringify(editor) } });
  expect(t.read(t.registryFile)).toBe('[{');
  t.write(t.registryFile, t.read('.watchers/state/watchers.last-good.json'));
  await t.sweep();
  expect(t.registry).toMatchObject([{ id: 'w-1', status: 'triggered' }]);
  expect(hook.told()).toEqual(['triggered w-1']);
});

test('an ack that lands during a sweep stops a later send of that sweep', async () => {
  const { hook, t } = await aboutToFire('w-1', 'w-2', 'w-3');
  hook.reply = async () => {
    if (hook.requests.length === 1) await t.ok('ack', 'w-2');
    return {};
  };
  await t.ok('sweep');
  await t.ok('sweep');
  expect(hook.told()).toEqual(['triggered w-1', 'triggered w-3']);
});

test('a waiter that is alive but has not renewed its hold no longer holds its watcher', async () => {
  const hook = await receiver();
  const t = new TestHome(hook.config);
  const id = await t.add('file_exists', 'never');
  const { child } = t.start(['wait', id]);
  const holds = t.path('.watchers/state/waiters');
  await eventually(() => expect(fs.readdirSync(holds).join()).toMatch(/\.json$/));
  expect((await t.json('sweep', '--force')).checked).toBe(0);
  // Only the sweep's clock moves, so to the sweep the waiter's renewals are a minute old.
  t.travel(MINUTE);
  expect((await t.json('sweep', '--force')).checked).toBe(1);
  expect([child.exitCode, child.signalCode]).toEqual([null, null]);
});

test('a registry that is a link stays one, keeps its mode, and what a killed save left beside it goes', async () => {
  const { hook, t } = await aboutToFire('w-1');
  const real = t.write('dotfiles/watchers.json', fs.readFileSync(t.registryFile));
  t.write('dotfiles/watchers.json.writing', 'watchers.json.3141592653');
  t.write('dotfiles/watchers.json.3141592653', `[${'{"half": '.repeat(1000)}`);
  t.write('dotfiles/watchers.json.20270104', '["a backup"]');
  fs.chmodSync(real, 0o640);
  fs.rmSync(t.registryFile);
  fs.symlinkSync(real, t.registryFile);
  await t.ok('sweep');
  expect(fs.readlinkSync(t.registryFile)).toBe(real);
  expect(fs.statSync(real).mode & 0o777).toBe(0o640);
  expect(fs.readdirSync(t.path('dotfiles'))).toEqual(['watchers.json', 'watchers.json.20270104']);
  expect(t.registry.map(({ status }) => status)).toEqual(['triggered']);
  expect(hook.told()).toEqual(['triggered w-1']);
});
