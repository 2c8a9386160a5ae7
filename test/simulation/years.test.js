import tls from 'node:tls';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openWatchers } from '../../dist/index.js';
import { withAuthority } from '../support/authority.js';
import { DAY, has } from '../support/home.js';
import { hasNtfy, ntfyServer } from '../support/ntfy.js';
import { rss } from '../support/pages.js';
import { listen, webServer } from '../support/servers.js';

const STEP = 4;

test.runIf(has('openssl') && hasNtfy)(
  'two years of a feed, a site and a certificate, with one renewal by button @long',
  async () => {
    const { t, issue } = withAuthority();
    const ntfy = await ntfyServer();
    t.config(`[sweep]\nevery = "${STEP}d"\n${ntfy.config}`);
    let day = 0;
    const site = await webServer(({ url }) =>
      url === '/feed'
        ? { body: rss(`Post ${Math.floor(day / 200)}`) }
        : { status: [100, 104, 500].includes(day) ? 503 : 200 },
    );
    const server = tls.createServer(issue('leaf', 'root', 91));
    const address = `localhost:${await listen(server)}`;
    const start = Date.now();
    const clock = vi.spyOn(Date, 'now').mockImplementation(() => start + day * DAY);
    onTestFinished(() => clock.mockRestore());
    const watchers = openWatchers({ home: t.home });
    for (const request of [
      { title: 'feed', kind: 'feed', config: { url: `${site.url}/feed` } },
      { title: 'site', kind: 'http', config: { url: site.url, down: true }, recovered: true },
      { title: 'certificate', kind: 'certificate', config: { address, ca_file: t.path('root.pem') } },
    ])
      await watchers.add({ ...request, ongoing: true });

    const told = [];
    for (day = STEP; day <= 732; day += STEP) {
      // The certificate is replaced every 60 days, but the replacement of day 420 comes only after its end.
      if ((day % 60 === 0 && day !== 420) || day === 460)
        server.setSecureContext(issue('leaf', 'root', day + 91));
      if (day === 356) await ntfy.tap((await ntfy.news()).at(-1), 'Keep watching');
      for (const { type, watchers: named } of (await watchers.sweep()).messages)
        told.push([day, type, ...named.map(({ title }) => title)].join(' '));
      // Without this, the long gaps between sweeps would bring reminders of what is unacknowledged.
      if (day !== 352) await watchers.ack([], { all: true });
    }
    expect(told).toEqual([
      '100 triggered site',
      '108 recovered site',
      '200 triggered feed',
      '352 expiring feed site certificate',
      '356 confirmation',
      '400 triggered feed',
      '440 triggered certificate',
      '452 triggered certificate',
      '500 triggered site',
      '504 recovered site',
      '600 triggered feed',
      '708 expiring feed site certificate',
      '724 expired feed site certificate',
    ]);
  },
);
