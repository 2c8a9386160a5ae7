import fs from 'node:fs';
import { expect, test } from 'vitest';
import { eventually, HOUR, TestHome } from '../support/home.js';

function withAgent() {
  const t = new TestHome();
  const agent = t.script(
    'agent',
    `echo "$WATCHERS_PROJECT" >>${t.path('woken')}; while [ -e ${t.write('busy')} ]; do sleep 0.1; done`,
  );
  t.write('woken');
  t.config(`[channels.agent]\ntype = "command"\ncommand = "${agent}"\ndetach = true\n`);
  return { t, woken: () => t.read('woken').split('\n').filter(Boolean) };
}

test('one agent at a time for a project, for an hour at most, and what it acknowledged wakes nobody @long', async () => {
  const { t, woken } = withAgent();
  const ids = [];
  for (const project of ['shop', 'shop', 'shop', 'shop', 'blog'])
    ids.push(await t.add('file_exists', t.path('x'), '--project', project));
  t.write('x', 'x');
  await t.sweep();
  await t.sweep();
  expect(woken()).toEqual(['shop', 'blog']);
  await t.ok('ack', ids[1]);
  t.travel(HOUR);
  await t.sweep();
  expect(woken()).toEqual(['shop', 'blog', 'shop']);
  fs.rmSync(t.path('busy'));
  await eventually(async () => expect([await t.sweep(), woken().length]).toEqual([[], 4]));
});

test('what a waiter got wakes no agent', async () => {
  const { t, woken } = withAgent();
  fs.rmSync(t.path('busy'));
  const id = await t.add('file_exists', t.path('x'), '--project', 'shop');
  t.write('x', 'x');
  await t.ok('wait', id, '--keep');
  expect([await t.sweep(), woken(), (await t.json('inbox')).length]).toEqual([[], [], 1]);
});
