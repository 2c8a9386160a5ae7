import fs from 'node:fs';
import net from 'node:net';
import { expect } from 'vitest';
import { checkRun, workflowRun } from '../support/github.js';
import { DAY, eventually, HOUR, MINUTE } from '../support/home.js';
import { productPage, rss } from '../support/pages.js';
import { listen } from '../support/servers.js';

async function fridayEnds(stage) {
  stage.t.travelTo('2027-01-08T22:50:00Z');
  return (await stage.later(0)) + (await stage.later(15 * MINUTE));
}

/** What happens at each `#` line of a console block. Each returns the messages that were sent. */
export const SCENES = {
  'If Friday ends with no answer to the mail that you sent:': fridayEnds,
  'When the file is there, the next sweep sends you this:'(stage) {
    stage.touch('Downloads/contract.pdf');
    return stage.later(MINUTE);
  },
};

/** For each kind's section, what makes all of its examples come true. */
export const HAPPENINGS = {
  file_exists(stage) {
    for (const name of ['Downloads/contract.pdf', 'scans/1.pdf']) stage.touch(name);
    fs.rmSync(stage.t.path('import.lock'));
    stage.t.travel(3 * MINUTE);
  },
  file_mtime(stage) {
    stage.t.travel(27 * HOUR);
    stage.touch('budget.ods');
  },
  date_reached: ({ t }) => t.travelTo('2027-01-26T01:01:00Z'),
  mail_search: ({ box, t }) =>
    box.receive(
      { from: 'claims@insurer.example', subject: 'Your claim', at: t.now },
      { from: 'ann@mail.roofer.example', subject: 'Hello', body: 'Here is our quote.', at: t.now - DAY },
    ),
  ping: (stage) => stage.shell('watchers ping import'),
  shell: (stage) => stage.touch('dns', '203.0.113.7'),
  http(stage) {
    stage.shop = {
      '/kettle': '<p class="stock">In stock</p>',
      '/api/kettle': '{"price": 39}',
    };
  },
  price: ({ shop }) => (shop['/toaster'] = productPage({ price: 39, availability: 'InStock' })),
  feed: ({ shop }) => (shop['/feed.xml'] = rss('Release 2', 'Hello')),
  domain: ({ t }) => t.travelTo('2027-05-03T00:00:00Z'),
  port_open: (stage) => listen(net.createServer(), '127.0.0.1', stage.databasePort),
  log_line: (stage) => stage.touch('import.log', 'imported 12 rows\n'),
  github_pr({ repo }) {
    repo.checks = [checkRun('test', 'success')];
    Object.assign(repo.pull, { state: 'closed', merged: true });
  },
  github_run: ({ repo }) => repo.runs.push(workflowRun(1, 'ci', repo.tip, 'success')),
  async tmux({ tmux }) {
    tmux('send-keys', 'BUILD OK', 'Enter');
    await eventually(() => expect(tmux('capture-pane', '-p')).toContain('BUILD OK'));
  },
  async job(stage) {
    stage.touch('built');
    await eventually(() => expect(stage.t.registry[0].status).toBe('triggered'));
  },
  watcher_status: (stage) => stage.touch('Downloads/contract.pdf'),
  loop_status: (stage) => stage.shell('watchers ledger update l-4hq2m --status completed'),
};

/** For each section of a guide whose watcher is ongoing: what makes it happen, what ends that, and the messages of one such time. */
export const RECURRENCES = {
  'A certificate': {
    happens: ({ t }) => t.travel(80 * DAY),
    passes: (stage) => stage.renewCertificate(),
    told: ['triggered'],
  },
  'A feed': { happens: ({ shop }, time) => (shop['/feed.xml'] = rss(`Post ${time}`)), told: ['triggered'] },
  'A stale backup': {
    happens: ({ t }) => t.travel(27 * HOUR),
    passes: (stage) => stage.touch('backups/db.dump'),
    told: ['triggered'],
  },
  'A site that is down': {
    async happens(stage) {
      delete stage.shop['/health'];
      expect([await stage.later(15 * MINUTE), await stage.later(15 * MINUTE)]).toEqual(['', '']);
      stage.t.travel(15 * MINUTE);
    },
    async passes({ shop, t }, time) {
      shop['/health'] = 'ok';
      if (time < 3) return;
      // The third outage in a day is flapping, so its end is believed only after an hour.
      expect(await t.sweep()).toEqual([]);
      t.travel(HOUR);
    },
    told: ['triggered', 'recovered'],
  },
};
