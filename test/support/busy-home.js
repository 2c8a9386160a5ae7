import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { DAY, iso, TestHome } from './home.js';
import { expectEachOnce } from './promises.js';
import { receiver, webServer } from './servers.js';

/** A sweep whose disk is full sends no trigger, and must still be let go. */
const LONGEST_CHECK = 1500;

/** Over 256 KiB of sends that failed long ago, of which a compaction keeps none. */
function spentRecords(at) {
  const about = { channel: 'a', message: 'e-0000000000', events: ['e-0000000000'] };
  const failure = { type: 'failure', ...about, error: 'refused '.repeat(50), in_doubt: false, wide: true };
  return Array.from({ length: 1000 }, (_, index) => {
    const body = index % 2 === 0 ? { type: 'attempt', ...about } : failure;
    return `${JSON.stringify({ v: 4, at: iso(at), ...body, seq: index + 1 })}\n`;
  }).join('');
}

/**
 * A home whose next sweep has triggers, expiries, an overdue loop, notes and an error notice, for two channels.
 * With `slow` it also has a page that answers only once the other triggers have been sent.
 * With `padded` its journal is so long that the sweep compacts it.
 */
export async function busyHome(triggers, { slow = false, padded = false } = {}) {
  const hooks = [await receiver('a'), await receiver('b')];
  const t = new TestHome(hooks.map(({ config }) => config).join(''));
  const hasSent = ({ requests }) =>
    requests.filter(({ body }) => body.includes('"triggered"')).length >= triggers;
  let isRecovering = false;
  let isChecking = false;
  const page = await webServer(async (_request, response) => {
    const since = performance.now();
    const waits = () => !isRecovering && !response.destroyed && performance.now() - since < LONGEST_CHECK;
    for (isChecking = true; waits() && !hooks.every(hasSent);) await sleep(5);
    if (!response.destroyed) isChecking = false;
    return {};
  });
  const linked = { linked_loop: 'l-1' };
  const entries = [
    ...Array.from({ length: triggers }, (_, index) =>
      t.handWritten(`w-${index}`, 'file_exists', { path: t.write('here') }, index < 2 ? linked : {}),
    ),
    ...(slow ? [t.handWritten('w-slow', 'http', { url: page.url })] : []),
    t.handWritten('x-1', 'file_exists', { path: 'x' }, { expires_at: iso(t.now - DAY), ...linked }),
    t.handWritten('x-2', 'file_exists', { path: 'x' }, { expires_at: iso(t.now - DAY) }),
    t.handWritten('failing', 'file_mtime', { path: 'x', unchanged_for: '1h' }),
  ];
  const happened = [
    ...entries.slice(0, -1).map(({ id }) => `${id.startsWith('w') ? 'triggered' : 'expired'} ${id}`),
    'overdue l-1',
  ];
  const state = t.path('.watchers/state');

  return {
    t,
    hooks,
    /** Whether the sweep that was just killed had begun to send, and still waited for the page. */
    diedSendingEarly: () => isChecking && hooks.some(({ requests }) => requests.length > 0),
    reset() {
      isRecovering = isChecking = false;
      fs.rmSync(state, { recursive: true, force: true });
      t.registry = entries;
      if (padded) t.write(t.journalFile, spentRecords(t.now - 10 * DAY));
      t.write(
        `${state}/ledger.json`,
        JSON.stringify({
          version: 1,
          loops: [{ id: 'l-1', title: 'Quote', status: 'open', due: iso(t.now - DAY) }],
        }),
      );
      for (const hook of hooks) hook.requests.length = 0;
    },

    /** One ordinary sweep must finish the work. Returns how many marked copies went out. */
    async expectRecovery() {
      isRecovering = true;
      expect(t.registry).toHaveLength(entries.length);
      const report = await t.json('sweep');
      expect(report).toMatchObject({ skipped: false, errors: [], unsent: [] });
      const copies = hooks.map((hook) => {
        const arrived = hook.arrived();
        const notices = arrived.filter(({ watchers }) => watchers[0]?.id === 'failing');
        expect(new Set(notices.map(({ id }) => id)).size).toBe(1);
        return expectEachOnce(arrived, happened) + notices.length - 1;
      });
      expect(Math.max(...copies)).toBeLessThanOrEqual(1);
      const [{ notes }] = JSON.parse(t.read(`${state}/ledger.json`)).loops;
      expect(notes.map(({ watcher }) => watcher)).toEqual(['x-1', 'w-0', 'w-1'].slice(0, 1 + triggers));
      expect(t.registry.filter(({ status }) => status === 'active').map(({ id }) => id)).toEqual(['failing']);
      expect(fs.readdirSync(state).filter((name) => /\.(writing|\d+)$/.test(name))).toEqual([]);
      return copies[0] + copies[1];
    },
  };
}
