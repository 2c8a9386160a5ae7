import assert from 'node:assert/strict';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import {
  BUILDS,
  entries,
  interleave,
  listen,
  makeHome,
  PRICES_FILE,
  printRow,
  readRegistry,
  report,
  run,
  sweep,
} from './measure.js';

async function serve(type, bodyOf) {
  const answer = ({ url }, response) =>
    response
      .writeHead(200, { 'content-type': `${type}; charset=utf-8` })
      .end(bodyOf(Number(path.basename(url))));
  return `http://127.0.0.1:${await listen(http.createServer(answer))}`;
}

/** Of our build alone, since an older one may lack the kind. */
function sweepOf(name, registry, config) {
  const before = () => makeHome(name, registry, config);
  const home = before();
  const check = () =>
    assert.deepEqual(
      readRegistry(home).filter((entry) => !entry.last_checked_at || entry.last_error),
      [],
    );
  return { before, words: sweep(BUILDS[0], home), check };
}

export async function feed() {
  const item = (_, index) =>
    `<item><title>Post ${index}</title><link>https://blog.example/${index}</link><guid>post-${index}</guid><pubDate>Mon, 06 Jan 2020 10:00:00 GMT</pubDate><description>${'&lt;p&gt;It boils a litre in three minutes.&lt;/p&gt;'.repeat(6)}</description></item>`;
  const url = await serve(
    'application/rss+xml',
    (count) =>
      `<rss version="2.0"><channel><title>Blog</title>${Array.from({ length: count }, item).join('')}</channel></rss>`,
  );
  const of = (count) =>
    sweepOf(
      `feed-${count}`,
      entries(1, 'feed', () => ({ url: `${url}/${count}` })),
    );
  const [large, small] = await interleave(3, of(10_000), of(10));
  report('A feed of 5 MB with 10,000 items, against 10 items', large, small, '180 MiB');
}

export async function rendering() {
  const url = await serve(
    'text/html',
    () => '<body><script>document.body.innerHTML = "<p>Sold out</p>"</script>',
  );
  const of = (count) =>
    sweepOf(
      `render-${count}`,
      entries(count, 'http', (index) => ({
        url: `${url}/${index}`,
        render: true,
        selector: 'p',
        text: 'In stock',
      })),
      '[browser]\nprogram = "chromium-headless-shell"',
    );
  const [ten, one] = await interleave(3, of(10), of(1));
  report('Ten rendered pages, against one', ten, one, '3');
}

/** Each text is the price of a page. Where it has no amount, a problem is the right answer. */
export async function prices() {
  if (!PRICES_FILE) return;
  const samples = JSON.parse(fs.readFileSync(PRICES_FILE, 'utf8'));
  const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  const url = await serve('text/html', (index) => `<p>${escaped(samples[index].text ?? '')}</p>`);
  const home = makeHome(
    'prices',
    entries(samples.length, 'price', (index) => ({ url: `${url}/${index}`, selector: 'p', drops: true })),
  );
  // A sweep with problems exits with a code other than 0.
  await run(sweep(BUILDS[0], home)).catch(() => {});
  const read = readRegistry(home).map((entry) => (entry.last_error ? null : entry._state.memory.base));
  const right = samples.filter(({ amount }, index) => read[index] === amount).length;
  const wrong = samples.filter(({ amount }, index) => read[index] !== amount && read[index] !== null).length;
  const share = (count) => `${((100 * count) / samples.length).toFixed(1)}%`;
  const result = `${share(right)} right, ${share(wrong)} wrong, ${share(samples.length - right - wrong)} problems`;
  printRow(`${samples.length} prices as shops wrote them`, result, '', '', '', '96% right, 1% wrong');
}
