import { expect, onTestFinished, test } from 'vitest';
import { partOf } from '../../src/content/html/page-part.js';
import { visibleText } from '../../src/content/html/page-text.js';
import { has } from '../support/home.js';
import { CHROMIUM, launch } from '../web/chromium.js';

const GTM = '<noscript><iframe src="/tag" /></noscript>';

test.each([
  `<head>${GTM}</head><body><p>Sold out</p>`,
  `<body>${GTM}<p>Sold out</p>`,
  `${GTM}<p>Sold out</p><noscript><iframe></iframe></noscript>`,
  '<noscript><!-- </noscript><p>Sold out</p>',
  '<noscript><style></noscript><p>Sold out</p>',
  '<svg><title/><style/></svg><p>Sold out</p>',
  '<svg style="display:none"><path><p>Sold out</p>',
  '<ul><li hidden><span>Old<li><p>Sold out</p></ul>',
  '<p hidden><span>Old<div><p>Sold out</p></div>',
  '<h1 hidden>Old</h2><p>Sold out</p>',
  '<td hidden><p>Sold out</p>',
])('%s is read to its end', (markup) => {
  expect([visibleText(markup), partOf(markup, 'html', 'p:not([hidden])').text]).toEqual([
    'Sold out',
    'Sold out',
  ]);
});

test.each([
  '<form hidden><p>Old<input></form>New',
  '<table><tr hidden><td>Old</td></tr><tr><td>New</td></tr></table>',
  '<table><tbody hidden><tr><td>Old</td></tr></tbody></table>New',
  `${GTM}<table><tbody hidden><tr><td>Old</table>New`,
  '<table hidden>New<tr><td>Old</td></tr></table>',
  '<table><tr hidden><div>New</div><td>Old</td></tr></table>',
  '<table><tr><td hidden>Old</tbody>New</td></tr></table>',
  '<table><form hidden><tr><td>New</td></tr></form></table>',
  '<div><form></div><form hidden>New</form>',
  '<button><form hidden><button>New</button></form></button>',
  'New<form hidden><div></form>Old',
])('a hidden table or form ends where a browser ends it: %s', (markup) => {
  expect(visibleText(markup)).toBe('New');
});

test('a selector fits the source of a page that needs repair', () => {
  expect(partOf(`${GTM}<table><tr><td>12</table>`, 'html', 'table > tr > td').text).toBe('12');
});

const NAMES =
  'div p span b a li ul h1 h2 table tr td form button noscript iframe script style svg title template video'.split(
    ' ',
  );
const PIECES = [
  ...NAMES.flatMap((name) => [
    `<${name}>`,
    `</${name}>`,
    `</${name}>`,
    `<${name}/>`,
    `<${name} style="display:none">`,
  ]),
  '<!--',
  '-->',
  '<br>',
  '<img hidden>',
];

let seed = Number(process.env.SEED ?? 1);
const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const anyOf = (list) => list[below(list.length)];

/** Every run gets the same jumbles of markup, each with numbered words between its tags. */
function jumbles(count) {
  const piece = (_, index) => `${anyOf(PIECES)}${below(2) ? ` word${index}x ` : ''}`;
  return Array.from(
    { length: count },
    () => `<!doctype html><body>${Array.from({ length: 2 + below(12) }, piece).join('')} word99x`,
  );
}

const CHILDREN = { table: ['tbody', 'tr', 'caption'], tbody: ['tr'], tr: ['td', 'th'] };
const FLOW = ['div', 'p', 'b', 'button', 'form', 'form', 'table', 'table'];
const STRAY = [...FLOW, 'tbody', 'tr', 'td'].flatMap((name) => [`<${name}>`, `</${name}>`, ' wordx ']);

function tagsOf(name, depth, outerFlow = FLOW) {
  const flow = name === 'form' ? outerFlow.filter((each) => each !== name) : outerFlow;
  const child = () =>
    CHILDREN[name] || (depth > 0 && below(2))
      ? tagsOf(anyOf(CHILDREN[name] ?? flow), CHILDREN[name] ? depth : depth - 1, flow)
      : ' wordx ';
  const isHidden = /^(t|form|caption)/.test(name) && below(3) === 0;
  const children = Array.from({ length: 1 + below(2) }, child).flat();
  return [`<${name}${isHidden ? ' style="display:none"' : ''}>`, ...children, `</${name}>`];
}

/** Gives well-formed tables and forms with hidden parts, in which up to two tags are added or replaced. */
function slips(count) {
  return Array.from({ length: count }, () => {
    const tags = tagsOf(anyOf(FLOW), 2);
    for (let left = below(3); left > 0; left--) tags.splice(below(tags.length), below(2), anyOf(STRAY));
    let words = 100;
    return `<!doctype html><body>${tags.join('').replaceAll('wordx', () => `word${words++}x`)} word99x`;
  });
}

test.runIf(has(CHROMIUM))('no word that Chromium shows is lost @long', async () => {
  const browser = await launch();
  onTestFinished(() => browser.close());
  const count = Number(process.env.PAGES ?? 1500);
  const pages = [...jumbles(count), ...slips(count)];
  const shown = await (
    await browser.newPage()
  ).evaluate((all) => {
    const { document: outer } = globalThis;
    const { contentDocument: inner } = outer.body.appendChild(outer.createElement('iframe'));
    return all.map((markup) => {
      inner.open();
      inner.write(markup);
      inner.close();
      return inner.body.innerText;
    });
  }, pages);
  const lost = pages.filter((markup, index) => {
    const text = visibleText(markup);
    return shown[index].match(/word\d+x/g)?.some((word) => !text.includes(word));
  });
  expect(shown.filter((text) => text.includes('word99x')).length).toBeGreaterThan(pages.length / 10);
  expect(lost.toSorted((a, b) => a.length - b.length).slice(0, 12), `${lost.length} pages`).toEqual([]);
});
