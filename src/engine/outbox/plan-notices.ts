import { digest } from '../../core/ids.js';
import type { OpenProblem } from '../../core/message.js';
import type { Instant } from '../../core/time.js';
import { own } from '../../core/values.js';
import type { Settings } from '../../home/config.js';
import { failureKeyOf } from '../../services/detached-logs.js';
import { destinationName, type Destination } from '../../store/journal-records.js';
import { isRecent, JournalSummary, mutedUntil, problemKeyOf, toldKey } from '../../store/journal-summary.js';
import { channelProblems } from './channel-problems.js';
import { isWaiting, SEND, type EventDelivery, type NoticeDelivery, type Outstanding } from './delivery.js';
import { holdRule } from './holds.js';
import { destinationsOf, noticeDestinations, ownChannels, settingsOf } from './routes.js';

/**
 * Finds the channels that a watcher names in `notify` and that get no other notice. Each comes with the
 * problems of the watchers that name it.
 */
function forOwnWatchers(
  problems: readonly OpenProblem[],
  others: readonly Destination[],
  settings: Settings,
) {
  if (settings.sweep.errors?.length === 0) return [];
  return [...new Set(problems.flatMap(({ notify }) => notify ?? []))]
    .filter((name) => settingsOf(name, settings) && !others.some(({ channel }) => channel === name))
    .flatMap((name) =>
      destinationsOf(name, settings).map((destination) => ({
        destination,
        problems: problems.filter(({ notify }) => notify?.includes(name)),
      })),
    );
}

/** Matches the keys of problems that last until the user fixes them, unlike a site's outage. */
const MENDED_BY_HAND = /^(config:|state:(?!stuck|heartbeat)|watcher:.*:(invalid|not_allowed|unsafe)$)/;

/** The keys of the problems that needed the user's fix, were reported, and are now gone. */
export function mendedProblems({ told }: JournalSummary, problems: readonly OpenProblem[]): string[] {
  const present = new Set(problems.map(({ key }) => key));
  return [...new Set(Array.from(told.keys(), problemKeyOf))].filter(
    (key) => MENDED_BY_HAND.test(key) && !present.has(key),
  );
}

/**
 * Plans the could-not-check notices. A destination that has not heard of one of its problems lately gets a
 * notice that names them all.
 */
export function planNotices(
  { summary, problems: known, noticeHeldSince }: Outstanding,
  events: readonly EventDelivery[],
  current: Settings,
  now: Instant,
): NoticeDelivery[] {
  const failing = channelProblems(events.filter(isWaiting), summary, current, now);
  const routed = (problem: OpenProblem) => ({
    ...problem,
    notify: ownChannels({ notify: problem.notify, project: problem.watcher?.project }, current),
  });
  const common = [...known, ...summary.unreported.values()]
    .map(routed)
    .filter(({ watcher }) => mutedUntil(summary, watcher) <= now);
  if (common.length + failing.length === 0) return [];
  const settings = current.lastGood ?? current;
  const holdFor = holdRule(summary, settings, now);
  const destinations = noticeDestinations(
    settings,
    failing.map(({ channel }) => channel),
  );
  const forAll = destinations.map((destination) => ({
    destination,
    // A destination is not told that it is down itself, since the notice would be untrue by the time it got through.
    problems: [
      ...common.filter(({ key }) => !key.startsWith(failureKeyOf(destination.channel))),
      ...failing.filter(
        ({ key, isAboutMessages }) => isAboutMessages || key !== `channel:${destinationName(destination)}`,
      ),
    ],
  }));
  return [...forAll, ...forOwnWatchers(common, destinations, settings)].map(({ destination, problems }) => {
    const { channel } = destination;
    const progress = summary.notices.get(destinationName(destination));
    const isTold = ({ key }: OpenProblem) =>
      isRecent(summary.told.get(toldKey(destination, key)), now, settings.sweep.remindEvery);
    const waiting = { channel, progress, since: own(noticeHeldSince ?? {}, channel) ?? now };
    const held = holdFor(waiting);
    const urgent = problems.filter((problem) => problem.urgent);
    const onlyUrgent = held && !urgent.every(isTold) && !holdFor({ ...waiting, goesAnyway: true });
    const named = onlyUrgent ? urgent : problems;
    return {
      type: 'notice',
      problems: named,
      digest: digest(named.map(({ key }) => key).join('\n')),
      destination,
      progress,
      state: problems.every(isTold) ? { name: 'done', reason: 'told' } : held && !onlyUrgent ? held : SEND,
    };
  });
}
