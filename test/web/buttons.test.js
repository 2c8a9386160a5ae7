import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { DAY, HOUR, iso, TestHome } from '../support/home.js';
import { webServer } from '../support/servers.js';
import { html, test, useBrowser } from './browsing.js';

const open = useBrowser();
const needs = async (t) =>
  (await t.json('today')).needs_you.map(({ type, watcher, title }) => `${type} ${watcher ?? title}`);

async function withEvents(...ids) {
  const t = new TestHome();
  t.registry = ids.map((id) => t.handWritten(id, 'file_exists', { path: '/' }));
  await t.sweep();
  return t;
}

test.for([200, 450])(
  'a double click with %i ms between its clicks is one action, and no row moves @long',
  async (gap) => {
    const t = await withEvents('a', 'b');
    await t.ok('ledger', 'add', 'Insurance', '--due', '2020-01-31', '--repeat', 'yearly');
    await t.ok('ledger', 'add', 'Refund', '--due', '2020-06-01');
    const { page, go } = await open(t);
    const tops = () =>
      page.locator('.rows > li').evaluateAll((rows) => rows.map((row) => row.getBoundingClientRect().top));
    async function doubleClick(name) {
      const { x, y, width, height } = await page.getByRole('button', { name }).boundingBox();
      const before = await tops();
      await sleep(1000);
      await page.mouse.click(x + width / 2, y + height / 2);
      await sleep(gap);
      await page.mouse.click(x + width / 2, y + height / 2);
      await page
        .getByRole('button', { name })
        .waitFor({ state: 'hidden' })
        .catch(() => {});
      await page.waitForLoadState();
      expect((await tops()).slice(0, before.length)).toEqual(before);
    }
    await go('./');
    await doubleClick('Done: Title of b');
    await doubleClick('Done: Title of a');
    await doubleClick('Complete: Refund');
    expect(await needs(t)).toEqual(['overdue Insurance']);
    await go('ledger');
    await sleep(1000);
    const { x, y } = await page.getByRole('button', { name: 'Complete' }).boundingBox();
    await page.mouse.click(x + 5, y + 5);
    await sleep(gap);
    await page.mouse.click(x + 5, y + 5);
    await page.getByRole('button', { name: 'Undo' }).waitFor();
    expect((await t.json('ledger', 'show', 'Insurance')).occurrence).toBe('2021-01-31');
  },
);

test('a button of a page that is under a second old asks first', async () => {
  const t = await withEvents('a');
  const { page, go, press, text } = await open(t);
  await go('./');
  // A slow machine must not make the page older than the test means it to be.
  await page
    .locator('[name=shown]')
    .evaluateAll((inputs) => inputs.forEach((input) => (input.value = '1e9')));
  await Promise.all([page.waitForEvent('load'), page.getByRole('button', { name: 'Done' }).click()]);
  expect(await text()).toMatch(/Did you mean[^]*Done: Title of a/);
  expect(await needs(t)).toEqual(['event a']);
  expect(await press('Yes, do it')).toContain('Done: “Title of a”');
  expect(await needs(t)).toEqual([]);
});

test('Done and Snooze name what they did and can be undone, and a snoozed event stays within reach @long', async () => {
  const t = await withEvents('a', 'b');
  const { go, press, follow, fill, errors } = await open(t);
  await go('./');
  await press('Done: Title of a');
  expect(await press('Snooze: Title of b')).toMatch(/Snoozed “Title of b” until[^]*Done: “Title of a”/);
  expect(await needs(t)).toEqual([]);
  await press(/Undo: Done/);
  expect(await press(/Undo: Snoozed/)).not.toContain('Undo\n');
  expect((await needs(t)).toSorted()).toEqual(['event a', 'event b']);

  await follow('Until…: Title of a');
  await fill({ 'Snooze until': 'whenever' });
  await press('Snooze');
  expect(Object.keys(await errors())).toEqual(['until']);
  await fill({ 'Snooze until': '90d' });
  await press('Snooze');
  const { snoozed_until: until } = (await t.json('inbox')).find(({ watchers }) => watchers[0].id === 'a');
  expect(Math.abs(Date.parse(until) - t.now - 90 * DAY)).toBeLessThan(HOUR);
  await press('Wake now: Title of a');
  await press('Keep watching: Title of b');
  expect([await needs(t), t.entry('b').status]).toEqual([['event a'], 'active']);
  t.travel(91 * DAY);
  expect(await t.told()).toEqual(['expired b']);
});

test('undoing Complete or Cancel brings the watcher back, and what came meanwhile is told @long', async () => {
  const t = new TestHome();
  const site = await webServer(() => html('<p>Closed</p>'));
  const loop = await t.json('ledger', 'add', 'Rent', '--due', '2020-01-31', '--repeat', 'monthly');
  const id = await t.add('http', site.url, '--changed', '--loop', loop.id, '--expires', '200d');
  await t.sweep();
  const before = [await t.json('ledger', 'show', 'Rent'), await t.json('inbox')];
  const { go, press, unfold } = await open(t);
  await go('./');
  expect(await press('Complete 31 Jan 2020: Rent')).toContain(
    'Completed “Rent”. It is next due on Sat 29 Feb 2020. That cancelled 1 watcher.',
  );
  expect(t.entry(id).status).toBe('cancelled');
  await press('Undo');
  const facts = ([{ watchers, ...stored }, inbox]) => [
    stored,
    watchers[0].status,
    watchers[0].expires_at,
    inbox.map((each) => each.id),
  ];
  expect(facts([await t.json('ledger', 'show', 'Rent'), await t.json('inbox')])).toEqual(facts(before));

  await go(`watcher?id=${id}`);
  await unfold('Stop watching');
  expect(await press('Cancel this watcher')).toMatch(/Cancelled “127.*changed”[^]*no longer watched/);
  site.reply = () => html('<p>Open</p>');
  expect(await t.told()).toEqual([]);
  await press('Undo');
  expect(await t.sweep()).toMatchObject([
    { type: 'triggered', text: expect.stringMatching(/Closed[^]*Open/) },
  ]);
});

test('a late watcher has a way on after Done, and a loop has one row however many notices it had @long', async () => {
  const t = new TestHome();
  t.travelTo('2027-03-01T08:00:00Z');
  const id = await t.add('file_exists', 'x', '--title', 'Scan', '--by', '1d', '--expires', '90d');
  await t.ok('ledger', 'add', 'Passport', '--due', '2027-04-10', '--lead', '30d 7d');
  for (const day of ['03-11T10', '04-03T10', '04-09T07']) {
    t.travelTo(`2027-${day}:00:00Z`);
    await t.sweep();
  }
  expect(await needs(t)).toEqual(['event Due tomorrow: Passport', `late ${id}`]);
  t.travelTo('2027-04-07T07:00:00Z');
  expect((await t.ok('ledger', 'list')).stdout).toContain('in 3d');
  const { go, press, follow, fill } = await open(t);
  expect(await go('./')).toMatch(/Due in 3 days: Passport\s+due Sat 10 Apr 2027 \(in 3 days\)/);
  await press('Complete: Due in 3 days');
  await press('Done: Scan');
  await go('./');
  await follow('New date: Scan');
  await fill({ 'Expected by': '2027-04-20' });
  await press('Save');
  expect([await needs(t), t.entry(id).late_at]).toEqual([[], '2027-04-20T23:59:59Z']);
});

test('a loop is added, corrected, ended and reopened, and a reminder is added in one line @long', async () => {
  const t = new TestHome();
  const { go, press, fill, unfold, errors } = await open(t);
  const stored = async () => (await t.json('ledger', 'list', '--all'))[0];
  await go('ledger');
  await fill({ Due: 'someday', Repeat: 'often' });
  await press('Add loop');
  expect(Object.keys(await errors())).toEqual(['title', 'due', 'repeat']);
  await fill({ Title: 'Pasport', Due: '2020-01-31', Repeat: 'yearly', 'Notices before': '90d 30d' });
  expect(await press('Add loop')).toContain('It will repeat every year.');
  expect(await press('Add loop')).toMatch(/overdue already[^]*notices 90d, 30d before/);
  await fill({ Title: 'Passport', Due: '2040-01-31', Repeat: '' });
  await press('Save');
  await fill({ Note: 'Photos taken.' });
  await press('Add note');
  expect(await stored()).toMatchObject({
    title: 'Passport',
    due: '2040-01-31T23:59:59Z',
    lead_days: [90, 30],
    notes: [{ text: 'Photos taken.' }],
  });
  expect((await stored()).repeat_every).toBeUndefined();
  await unfold('No longer needed');
  await press('End this loop');
  expect((await stored()).status).toBe('cancelled');
  await press('Reopen');
  expect((await stored()).status).toBe('open');

  await go('./');
  await fill({ 'Remind me to': 'Call the dentist', When: 'at 5' });
  await press('Add reminder');
  expect(Object.keys(await errors())).toEqual(['when']);
  await fill({ When: 'tomorrow' });
  expect(await press('Add reminder')).toMatch(/A reminder of “Call the dentist” on .* at 09:00/);
  const date = `${iso(t.now + DAY).slice(0, 10)}T09:00:00Z`;
  expect(await t.json('list')).toMatchObject([{ title: 'Call the dentist', config: { date } }]);
});

test('a maybe is confirmed, and ongoing watchers that end soon are renewed together @long', async () => {
  const t = new TestHome();
  const site = await webServer(() => html('<p>Nothing</p>'));
  const ongoing = await Promise.all(
    ['x', 'y'].map((name) => t.add('file_exists', name, '--ongoing', '--expires', '40d')),
  );
  const id = await t.add('http', site.url, '--text', 'available', '--expires', '90d');
  site.reply = () => html('<p>Still unavailable</p>');
  t.travel(30 * DAY);
  expect((await t.sweep()).map(({ type }) => type).toSorted()).toEqual(['expiring', 'maybe']);
  const { go, press } = await open(t);
  expect(await go('./')).toMatch(/2 ongoing watchers end soon[^]*Maybe[^]*still watched/);
  expect(await press('That was it')).toContain('no longer watched');
  expect(await press('Renew them all')).toContain('Renewed 2 watchers');
  expect(t.entry(id).status).toBe('triggered');
  for (const each of ongoing) expect(Date.parse(t.entry(each).expires_at)).toBeGreaterThan(t.now + 360 * DAY);
});
