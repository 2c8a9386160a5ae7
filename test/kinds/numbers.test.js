import { expect, test } from 'vitest';
import { isAmbiguousNumeral, numeralsIn } from '../../src/content/numbers.js';
import { TestHome } from '../support/home.js';
import { html } from '../support/pages.js';
import { webServer } from '../support/servers.js';

test.each([
  ['1,299.50', 'any', [1299.5]],
  ['1.299,50 €', 'any', [1299.5]],
  ['1\u202f299,5', 'any', [1299.5]],
  ["1'299.50", 'any', [1299.5]],
  ['1.299', 'any', [1299]],
  ['0.125', 'any', [0.125]],
  ['1234.567', 'any', [1234.567]],
  ['1,23,456', 'any', [123_456]],
  ['−3,5 °C', 'any', [-3.5]],
  ['1.3k stars', 'any', [1300]],
  ['1.2B views', 'any', [1.2e9]],
  ['512B', 'any', [512]],
  ['− 5,2', 'any', [-5.2]],
  ['5 km', 'any', [5]],
  ['۱۲٫۵', 'any', [12.5]],
  ['1万2800円', 'any', [12_800]],
  ['12만 9000원', 'any', [129_000]],
  ['1億2000万円', 'any', [120_000_000]],
  ['1万2千円', 'any', [12_000]],
  ['1.5万', 'any', [15_000]],
  ['12,500 DT', 'any', [12.5]],
  ['12.500 د.ك', 'any', [12.5]],
  ['3万500', 'any', [30_500]],
  ['KWD 12.500', 'any', [12.5]],
  ['1,250.500 BD', 'any', [1250.5]],
  ['KWD 12,500', 'any', [12_500]],
  ['$3.459/gal', 'any', [3.459]],
  ['1,799 €/l', 'any', [1.799]],
  ['3-5', 'any', [3, 5]],
  ['12\n345', 'any', [12, 345]],
  ['v1.2.3', 'any', [NaN]],
  ['Sold out', 'any', []],
  ['1.299', 'point', [1.299]],
  ['1,299', 'point', [1299]],
  ['1,5', 'point', [NaN]],
  ['-1e-3', 'point', [-0.001]],
  ['12 345', 'point', [12, 345]],
  [' 91%', 'point', [91]],
])('%j, in the notation %s, has %j', (text, notation, values) => {
  expect(numeralsIn(text, notation).map(({ value }) => value)).toEqual(values);
});

test.each([
  ['CO2 412', true],
  ['– 5,2', true],
  ['Stock – 5', false],
  ['Level 2 412', false],
])('whether %j has two readings', (text, expected) => {
  expect(numeralsIn(text, 'any').some(isAmbiguousNumeral)).toBe(expected);
});

test('a bound needs one number, on a page, in JSON, in JSON on a page, and from a command @long', async () => {
  const page = (stock, data) => html(`<p>${stock}</p><script id="data">${data}</script>`);
  const site = await webServer(() => page('1.299 left', '{"n": 1.299}'));
  const t = new TestHome();
  const script = t.allowedScript('level', `cat ${t.write('level.txt', '0')}`);
  expect((await t.ok('add', site.url, '--selector', 'p', '--below', '5', '--then', 'x')).stderr).toContain(
    'is now 1299',
  );
  const [{ id: onPage }] = t.registry;
  const inJson = await t.add('http', site.url, '--selector', '#data', '--jq', '.n', '--above', '2');
  const printed = await t.add('shell', script, '--below', '0', '--above', '90');
  const answers = () => Promise.all([onPage, inJson, printed].map((id) => t.answer(id)));
  expect(await answers()).toEqual(['not_yet', 'not_yet', 'not_yet']);

  site.reply = () => page('Sold out', '{"n": null}');
  t.write('level.txt', '95 99');
  expect(await answers()).toEqual(['could_not_check', 'not_yet', 'could_not_check']);
  t.script('level', 'exit 1');
  expect(await t.answer(printed)).toBe('could_not_check');

  site.reply = () => page('4 left', '{"n": "2.001"}');
  t.script('level', 'echo -0.5');
  // On a busy machine the command's answer is sent while the page is still being read.
  expect((await t.told()).toSorted()).toEqual(
    [onPage, inJson, printed].map((id) => `triggered ${id}`).toSorted(),
  );
  await t.refuses(
    ['add', 'http', site.url, '--below', '0', '--text', 'a', '--then', 'x'],
    'cannot be used together',
  );
  await t.refuses(['add', 'shell', script, '--below', '9', '--above', '1', '--then', 'x'], 'every number is');
});

test('the last 200 changes of a number are kept, and a repeat is no change @long', async () => {
  const t = new TestHome();
  const id = await t.add(
    'shell',
    t.allowedScript('level', `cat ${t.write('level.txt', '1')}`),
    '--above',
    '900',
  );
  const history = async () => (await t.json('show', id)).readings.map(({ value }) => value);
  for (const level of ['2', '2', 'none', '1']) {
    t.write('level.txt', level);
    await t.sweep();
  }
  expect(await history()).toEqual([1, 2, 1]);
  const earlier = Array.from({ length: 200 }, (_, index) => index);
  const state = t.entry(id)._state;
  state.readings.points = earlier.map((value) => `1700000000:${value}`).join(' ');
  t.editByHand(id, { _state: state });
  t.write('level.txt', '901');
  expect(await t.told()).toEqual([`triggered ${id}`]);
  expect(await history()).toEqual([...earlier.slice(1), 901]);
});
