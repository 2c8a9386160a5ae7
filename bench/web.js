import assert from 'node:assert/strict';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { entries, interleave, listen, makeHome, readRegistry, report, SCRATCH, sweep } from './measure.js';
import { samplePages } from './sample-pages.js';

export async function pages() {
  const bodies = samplePages();
  await comparePages(bodies, { target: '0.8; 200 MiB' });
  await comparePages(bodies, { again: true, target: '0.35; 200 MiB' });
  await comparePages(bodies, { selector: 'body', target: '0.9; 250 MiB' });
}

export async function largePages() {
  const body = `<ul>${'<li class="row"><a href="/item">An item</a> <b>12 in stock</b></li>\n'.repeat(45_000)}</ul>`;
  const port = await listen(
    http.createServer((_request, response) => response.setHeader('content-type', 'text/html').end(body)),
  );
  const contender = (count) => (build) => {
    const question = (index) => ({
      url: `http://127.0.0.1:${port}/${index}`,
      selector: 'li b',
      text: 'Sold out',
    });
    const before = () => makeHome('large', entries(count, 'http', question));
    const home = before();
    const check = () =>
      assert(readRegistry(home).every((entry) => entry.last_checked_at && !entry.last_error));
    return { before, words: sweep(build, home), check };
  };
  const [many, one] = await interleave(1, contender(30), contender(1));
  report('Thirty pages of 3 MB with a selector, against one', many, one, '400 MiB');
}

/** With `again`, the sweep has seen the same bytes before. The server sends no ETag or date. */
async function comparePages(bodies, { selector, again, target }) {
  let served = 0;
  const answer = ({ url }, response) => {
    served++;
    setTimeout(
      () => response.writeHead(200, { 'content-type': 'text/html' }).end(bodies[Number(path.basename(url))]),
      100,
    );
  };
  const ports = await Promise.all(Array.from({ length: 20 }, () => listen(http.createServer(answer))));
  const urls = Array.from(
    { length: bodies.length },
    (_, index) => `http://127.0.0.1:${ports[index % 20]}/page/${index}`,
  );
  const registry = entries(bodies.length, 'http', (index) => ({
    url: urls[index],
    selector,
    text: 'Kettle in stock',
  }));
  const home = makeHome('pages', registry);
  const jobs = path.join(SCRATCH, 'urls.yaml');
  fs.writeFileSync(
    jobs,
    urls
      .map(
        (url) =>
          `url: ${url}\nfilter:\n${selector ? `  - css: ${selector}\n` : ''}  - html2text: re\n  - grep: Kettle in stock\n`,
      )
      .join('---\n'),
  );
  const allServed = () => {
    assert.equal(served, bodies.length);
    served = 0;
  };

  const [ours, urlwatch] = await interleave(
    7,
    (build) => ({
      before: () => again || makeHome('pages', registry),
      words: [...sweep(build, home), '--force'],
      check() {
        allServed();
        assert(readRegistry(home).every((entry) => entry.last_checked_at && !entry.last_error));
      },
    }),
    {
      words: [
        'urlwatch',
        '--urls',
        jobs,
        '--config',
        path.join(SCRATCH, 'urlwatch.yaml'),
        '--cache',
        path.join(SCRATCH, 'urlwatch.db'),
      ],
      check: allServed,
    },
  );
  report(
    `${bodies.length} pages with \`${selector ? 'selector' : 'text'}\`, 20 origins, 100 ms each${again ? ', seen before' : ''}, against urlwatch`,
    ours,
    urlwatch,
    target,
  );
}

export async function triggers() {
  const ids = new Set();
  const port = await listen(
    http.createServer((request, response) =>
      request.resume().on('end', () => ids.add(request.headers['idempotency-key']) && response.end()),
    ),
  );
  const contender = (count) => (build) => {
    const before = () =>
      makeHome(
        'triggers',
        entries(count, 'file_exists', () => ({ path: '/' })),
        `[channels.hook]\ntype = "webhook"\nurl = "http://127.0.0.1:${port}/hook"`,
      );
    const check = () => {
      assert.equal(ids.size, count);
      ids.clear();
    };
    return { before, words: sweep(build, before()), check };
  };
  const [many, few] = await interleave(5, contender(1000), contender(100));
  report('1,000 triggers to a webhook, against 100', many, few, '10');
}
