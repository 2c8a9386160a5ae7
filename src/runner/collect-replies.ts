import { HOUR, MINUTE } from '../core/duration.js';
import { messageOf, Problem } from '../core/errors.js';
import type { OpenProblem } from '../core/message.js';
import { canonicalJson, groupBy } from '../core/values.js';
import { safeLine } from '../engine/checking/presentable.js';
import { readCode } from '../engine/outbox/codes.js';
import { noteThrottling, throttledUntil } from '../engine/outbox/holds.js';
import { OpenChannel } from '../engine/outbox/open-channel.js';
import { takesReplies } from '../engine/outbox/routes.js';
import type { Home } from '../home/home.js';
import type { Tap } from '../replies/taps.js';
import { readCursor, saveCursor } from '../store/cursors.js';
import { readJournal, type Journal } from '../store/journal.js';
import { limiter } from '../system/timers.js';

async function collectFrom(name: string, cursor: unknown, journal: Journal, home: Home) {
  const { codeKey } = journal.summary;
  const channel = OpenChannel.named(home, name) as OpenChannel;
  try {
    if (throttledUntil(journal.summary, name, home.world.now()))
      throw new Problem('throttled', 'the service asked us to wait', 'They are read once that is over.');
    const { replies, ...collected } = await channel.collect(
      cursor,
      (text) => readCode(text, codeKey) !== undefined,
    );
    // A flood of one code is one request, and so one line of the journal.
    const alike = groupBy(replies, ({ id: _id, ...reply }) => canonicalJson(reply));
    const taps = [...alike.values()].flatMap((all): Tap[] => {
      const signed = readCode(all[0].code, codeKey);
      return signed ? [{ ...all[0], ids: all.map(({ id }) => `${name} ${id}`), channel: name, signed }] : [];
    });
    return { ...collected, taps };
  } catch (error) {
    return { taps: [], typed: [], problem: error, cursor };
  }
}

/** Reads each channel's replies and acts on them. Returns the problems that kept replies from being read. */
export async function collectReplies(home: Home, names: readonly string[]): Promise<OpenProblem[]> {
  const journal = readJournal(home);
  const problems: OpenProblem[] = [];
  const acting = limiter(1);
  const rounds = names.map(async (channel) => {
    const before = readCursor(home, channel);
    const { taps, typed = [], cursor, problem } = await collectFrom(channel, before.cursor, journal, home);
    await noteThrottling(journal, channel, problem);
    if (problem !== undefined)
      problems.push({
        key: `replies:${channel}`,
        category: 'replies',
        detail: safeLine(`The replies to ${channel} cannot all be read: ${messageOf(problem)}`, home),
        fix: problem instanceof Problem ? safeLine(problem.fix, home) : 'Run: watchers doctor',
      });
    await acting(async () => {
      // Most sweeps find nothing, and have no use for the code of the actions.
      for (const tap of taps) await (await import('../replies/taps.js')).actOnTap(tap, home);
      let hasCommand = false;
      for (const message of typed) {
        const { actOnTyped, isCommand } = await import('../replies/typed.js');
        await actOnTyped(channel, message, home);
        hasCommand ||= isCommand(message);
      }
      const now = home.world.now();
      const { readAt = now } = before;
      const typedAt = hasCommand ? now : before.typedAt;
      let { noticedAt } = before;
      journal.catchUp();
      if (!problem && now - readAt > HOUR) {
        const { noticeAfterGap } = await import('./lost-taps.js');
        const notice = noticeAfterGap(channel, { readAt, typedAt, noticedAt }, journal.summary, home);
        if (notice.length > 0) await journal.write(() => notice);
        if (notice.length > 0) noticedAt = readAt + MINUTE;
      }
      await saveCursor(home, channel, { cursor, readAt: problem ? readAt : now, typedAt, noticedAt });
    });
  });
  for (const round of await Promise.allSettled(rounds)) if (round.status === 'rejected') throw round.reason;
  return problems;
}

/** The first collection from a topic only finds its end, so `setup` makes it before the user types a reminder there. */
export const collectAllReplies = (home: Home) =>
  collectReplies(
    home,
    [...home.settings.channels.keys()].filter((name) => takesReplies(name, home.settings)),
  );
