import { execFileSync } from 'node:child_process';
import { constants, deflateRawSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { TestHome } from '../support/home.js';
import { pdf } from '../support/pages.js';
import { webServer } from '../support/servers.js';

const MIB = 2 ** 20;

/** A PDF whose one page unpacks to a gibibyte of spaces. Blocks that are flushed in full can be repeated. */
function swollenPdf() {
  const block = deflateRawSync(Buffer.alloc(MIB, ' '), { finishFlush: constants.Z_FULL_FLUSH });
  const stream = `\x78\x9c${block.toString('latin1').repeat(1024)}\x03\x00`;
  const { headers, body } = pdf([['Timetable']]);
  const content = `<< /Filter /FlateDecode /Length ${stream.length} >>\nstream\n${stream}\nendstream`;
  const swollen = body.replace(/<< \/Length[^]*endstream/, () => content);
  const mended = swollen.replace(/(?<=startxref\n)\d+/, String(swollen.lastIndexOf('\nxref') + 1));
  return { headers, body: Buffer.from(mended, 'latin1') };
}

/** The bytes that a process and its children hold. */
function memoryOf(pid) {
  return execFileSync('ps', ['-A', '-o', 'pid=,ppid=,rss='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/ +/).map(Number))
    .reduce((sum, [own, parent, size]) => sum + (own === pid || parent === pid ? size * 1024 : 0), 0);
}

test('PDFs that unpack to a gibibyte are refused within 512 MiB, and the next PDF is read', async () => {
  const swollen = swollenPdf();
  const site = await webServer(({ url }) => (url === '/good' ? pdf([['Timetable']]) : swollen));
  const t = new TestHome();
  t.registry = ['one', 'two', 'good'].map((id) =>
    t.handWritten(id, 'http', { url: new URL(id, site.url).href, text: 'Timetable' }),
  );
  const { child, done } = t.start(['sweep', '--json']);
  let peak = 0;
  const meter = setInterval(() => (peak = Math.max(peak, memoryOf(child.pid))), 50);
  const { messages } = JSON.parse((await done.finally(() => clearInterval(meter))).stdout);
  expect(messages.map(({ type, watchers }) => [type, watchers.length])).toEqual([
    ['triggered', 1],
    ['could_not_check', 2],
  ]);
  expect(messages[1].text).toContain('takes more than 300 MiB');
  expect(peak).toBeLessThan(512 * MIB);
});
