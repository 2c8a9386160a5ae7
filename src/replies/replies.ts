// What comes back from a button or a reply is untrusted. Only a code that we signed does anything, and only once.

import type { Reply } from '../channels/channel.js';
import { DAY, tryDuration } from '../core/duration.js';
import { messageOf, Problem, UnwritableState, UserError } from '../core/errors.js';
import { digest, randomId } from '../core/ids.js';
import { MAX_LIFE_DAYS } from '../core/limits.js';
import type { Loop } from '../core/loop.js';
import { isTestMessage, type OpenProblem, type WatcherEvent } from '../core/message.js';
import { storedLife } from '../core/phase.js';
import { stamp } from '../core/time.js';
import type { StoredEntry } from '../core/watcher.js';
import { localDay } from '../core/zone.js';
import { safeLine } from '../engine/checking/presentable.js';
import { subjectOf } from '../engine/lifecycle/rules.js';
import { readCode, type Code } from '../engine/outbox/codes.js';
import { noteThrottling, throttledUntil } from '../engine/outbox/holds.js';
import { OpenChannel } from '../engine/outbox/open-channel.js';
import { State } from '../engine/registry/state.js';
import { confirmationsFor, TEST_RECEIVED, type Wording } from '../messages/confirmation.js';
import { readCursor, saveCursor } from '../store/cursors.js';
import type { Home } from '../home/home.js';
import type { RecordBody } from '../store/journal-records.js';
import { JournalSummary } from '../store/journal-summary.js';
import { Journal } from '../store/journal.js';
import { readableLoops } from '../store/ledger.js';
import { limiter } from '../system/timers.js';
import { updateLoop } from '../actions/loops/loops.js';
import { confirm } from '../actions/watchers/confirm.js';
import { ignore } from '../actions/watchers/ignore.js';
import { renew } from '../actions/watchers/renew.js';
import { DEFAULT_SNOOZE } from '../actions/events/ack.js';
import { reminderAfterGap } from '../runner/lost-taps.js';
import { ReplyHistory } from './reply-history.js';

interface Valid extends Reply {
  channel: string;
  signed: Code;
}

function confirmation({ world }: Home, { channel, from, signed }: Valid, advice: Wording): RecordBody {
  const at = stamp(world.now());
  const [subject] = advice;
  return {
    type: 'event',
    event: {
      id: randomId('e', 10),
      type: 'confirmation',
      at,
      watchers: [],
      subject,
      advice,
      to: [channel],
      recipient: from,
      answers: { id: signed.message, batch: signed.batch },
    },
  };
}

function snoozeFor({ duration }: Reply): number | undefined {
  const time = duration === undefined ? DEFAULT_SNOOZE : tryDuration(duration);
  return time && time <= MAX_LIFE_DAYS * DAY ? time : undefined;
}

/** Completes the date that a loop's notice was about. */
function completeNoticed(home: Home, { loop, zone = home.settings.timezone }: WatcherEvent): Promise<Loop> {
  if (!loop) throw new UserError('It is about no loop. To clear it, reply: done');
  if (readableLoops(home).get(loop.id)?.status === 'cancelled')
    throw new UserError('That loop was cancelled.');
  return updateLoop(home, loop.id, {
    status: 'completed',
    occurrence: localDay(Date.parse(loop.due), zone).date,
  });
}

/**
 * Acts on one reply for one event. The effect is journalled in the same line that marks the code as used, so a
 * crash can neither lose nor repeat the effect. Later lines have marks of their own, so any that a crash cut
 * off are written next time.
 */
async function act(
  reply: Valid,
  event: WatcherEvent,
  history: ReplyHistory,
  journal: Journal,
  home: Home,
): Promise<void> {
  const { use, message } = reply.signed;
  const asked = use === 'reply' ? reply.action : use;
  const time = snoozeFor(reply);
  const action = asked === undefined || (asked === 'snooze' && !time) ? 'unknown' : asked;
  const all = history.eventsOf(reply.signed);
  // A notice of several events gets one confirmation, which goes with the last event.
  const isLast = event === all.at(-1);
  if (action === 'unknown' && !isLast) return;
  const used = action === 'unknown' ? `${event.id} unknown` : `${message} ${event.id} ${action}`;
  const words = confirmationsFor(event, all.length, home.settings.timezone);
  // A server forgets a tap or a chat's reply after some hours, so the user must learn that it counted. A reply by
  // mail cannot be lost that way.
  const confirming = (wording: Wording) =>
    reply.from !== undefined || !isLast
      ? []
      : [{ ...confirmation(home, reply, wording), used: `${used} confirmed` }];
  const afterSnooze = (until: number) => confirming(words.snoozed(until));
  const acknowledging: RecordBody = { type: 'ack', events: [event.id], used: `${used} acknowledged` };
  const afterRenewal = (entry: StoredEntry): RecordBody[] => [
    acknowledging,
    ...confirming(
      words.renewed(
        entry,
        event.type === 'triggered' &&
          storedLife(entry).phase.name === 'waiting' &&
          subjectOf({ entry }, home.settings).rules.reportsState,
      ),
    ),
  ];
  const afterConfirming = (entry: StoredEntry) => confirming(words.confirmed(entry));
  const watcher = event.loop ? undefined : event.watchers[0]?.id;
  const answer = (wording: Wording, mark = used) =>
    journal.write(() => [{ ...confirmation(home, reply, wording), used: mark }]);

  if (history.used.has(used)) {
    const effect = history.effects.get(used);
    history.effects.delete(used);
    const renewed =
      effect?.type === 'renewed' && new State(home).read().slots.find(({ id }) => id === watcher);
    const confirmed =
      effect?.type === 'event' && effect.event.confirmed && new State(home).read().find(watcher ?? '');
    const rest = [
      ...(effect?.type === 'snoozed' ? afterSnooze(Date.parse(effect.until)) : []),
      ...(renewed && renewed.watcher ? afterRenewal(renewed.watcher.entry) : []),
      ...(confirmed ? afterConfirming(confirmed.entry as StoredEntry) : []),
    ].filter((record) => !history.used.has(record.used ?? ''));
    if (renewed && renewed.watcher) history.acknowledged.add(event.id);
    if (rest.length > 0) await journal.write(() => rest);
    return;
  }
  history.used.add(used);
  if (action === 'unknown') await answer(words.notUnderstood());
  else if (action === 'done') {
    history.acknowledged.add(event.id);
    // A button takes its notification away, which says enough.
    const isOpenLoop =
      event.loop && !event.loop.reminder && readableLoops(home).get(event.loop.id)?.status === 'open';
    const said =
      use !== 'reply'
        ? []
        : isOpenLoop
          ? [confirmation(home, reply, words.stillOpen())]
          : confirming(words.cleared());
    await journal.write(() => [{ type: 'ack', events: [event.id], used }, ...said]);
  } else if (action === 'snooze') {
    const until = home.world.now() + (time ?? 0);
    await journal.write(() =>
      history.acknowledged.has(event.id)
        ? [{ type: 'replied', used }]
        : [{ type: 'snoozed', event, until: stamp(until), used }, ...afterSnooze(until)],
    );
  } else {
    try {
      if (action === 'complete') {
        // Completing the same date again changes nothing, so a crash before the answer is harmless.
        await answer(words.completed(await completeNoticed(home, event)));
        history.acknowledged.add(event.id);
      } else if (watcher === undefined) throw new UserError('It is about no watcher.');
      else if (action === 'confirm') {
        await confirm(home, event.id, { used, records: afterConfirming });
        history.acknowledged.delete(event.id);
      } else if (action === 'ignore') {
        await ignore(home, event.id, (learnt) => ({
          used,
          records: (entry) => [acknowledging, ...confirming(words.ignored(entry, learnt))],
        }));
        history.acknowledged.add(event.id);
      } else {
        await renew(home, watcher, {}, { used, records: afterRenewal });
        history.acknowledged.add(event.id);
      }
    } catch (error) {
      if (!(error instanceof UserError) || error instanceof UnwritableState) throw error;
      // A date that could not be completed yet can be completed by the same button later.
      const mark = action === 'complete' ? `${used} refused ${digest(error.message)}` : used;
      const isAnswered = mark !== used && history.used.has(mark);
      history.used.add(mark);
      if (!isAnswered) await answer(words.refused(action, error.message), mark);
    }
  }
}

/** Records and confirms a tap on a test message, which has no event. `doctor` shows the result. */
async function noteTest(reply: Valid, history: ReplyHistory, journal: Journal, home: Home): Promise<void> {
  const used = `${reply.signed.message} test`;
  if (history.used.has(used)) return;
  history.used.add(used);
  await journal.write(() => [
    { type: 'replied', used, tested: reply.channel },
    confirmation(home, reply, TEST_RECEIVED),
  ]);
}

async function actOnAll(replies: readonly Valid[], journal: Journal, home: Home): Promise<void> {
  const history = new ReplyHistory(
    home,
    journal.summary,
    replies.map(({ signed }) => signed),
  );
  for (const reply of replies) {
    if (isTestMessage(reply.signed.message)) await noteTest(reply, history, journal, home);
    for (const event of history.eventsOf(reply.signed)) await act(reply, event, history, journal, home);
  }
}

async function collectFrom(name: string, cursor: unknown, journal: Journal, home: Home) {
  const { codeKey } = journal.summary;
  const channel = OpenChannel.named(home, name) as OpenChannel;
  try {
    if (throttledUntil(journal.summary, name, home.world.now()))
      throw new Problem('throttled', 'the service asked us to wait', 'They are read once that is over.');
    const collected = await channel.collect(cursor, (text) => readCode(text, codeKey) !== undefined);
    const replies = collected.replies.flatMap((reply): Valid[] => {
      const signed = readCode(reply.code, codeKey);
      return signed ? [{ ...reply, channel: name, signed }] : [];
    });
    return { ...collected, replies };
  } catch (error) {
    return { replies: [], typed: [], problem: error, cursor };
  }
}

/** Reads each channel's replies and acts on them. Returns the problems that kept replies from being read. */
export async function collectReplies(home: Home, names: readonly string[]): Promise<OpenProblem[]> {
  const journal = new Journal(home);
  journal.catchUp();
  const problems: OpenProblem[] = [];
  const acting = limiter(1);
  const rounds = names.map(async (channel) => {
    const before = readCursor(home, channel);
    const { replies, typed = [], cursor, problem } = await collectFrom(channel, before.cursor, journal, home);
    await noteThrottling(journal, channel, problem);
    if (problem !== undefined)
      problems.push({
        key: `replies:${channel}`,
        category: 'replies',
        detail: safeLine(`The replies to ${channel} cannot all be read: ${messageOf(problem)}`, home),
        fix: problem instanceof Problem ? safeLine(problem.fix, home) : 'Run: watchers doctor',
      });
    await acting(async () => {
      if (replies.length > 0) await actOnAll(replies, journal, home);
      if (typed.length > 0) await (await import('./typed.js')).actOnTyped(channel, typed, journal, home);
      const { readAt = home.world.now() } = before;
      const reminder = (summary: JournalSummary) =>
        problem ? [] : reminderAfterGap(channel, readAt, summary, home);
      if (reminder(journal.summary).length > 0) await journal.write(reminder);
      saveCursor(home, channel, { cursor, readAt: problem ? readAt : home.world.now() });
    });
  });
  for (const round of await Promise.allSettled(rounds)) if (round.status === 'rejected') throw round.reason;
  return problems;
}
