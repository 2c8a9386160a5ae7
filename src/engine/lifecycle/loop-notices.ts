import { HOUR, tryDuration } from '../../core/duration.js';
import type { Loop } from '../../core/loop.js';
import type { NewEvent } from '../../core/message.js';
import { latestNotices, type LoopNotice } from '../../core/occurrences.js';
import { stamp, type Instant } from '../../core/time.js';
import { channelsNamed, textOr } from '../../core/watcher.js';
import { homeFlag } from '../../home/home.js';
import { isInProject, projectOf } from '../../home/project.js';
import { loopWording } from '../../messages/ledger.js';
import type { JournalSummary, ToldNotice } from '../../store/journal-summary.js';
import type { Loops } from '../../store/ledger.js';
import { watcherAddressees } from '../outbox/routes.js';
import { identityOf, type Registry } from '../registry/registry.js';

/** The event of a loop's notice, worded for the time `now`. */
export function noticeEvent(
  loop: Loop,
  { due, lead }: LoopNotice,
  registry: Registry,
  now: Instant,
): NewEvent {
  const { home } = registry;
  const zone = loop.due_zone ?? home.settings.timezone;
  const nag = tryDuration(textOr(loop.nag_every, '')) || undefined;
  const { id, title, owner = null } = loop;
  const watchers = registry.slots
    .filter(
      ({ watcher }) =>
        watcher?.entry.linked_loop === id &&
        isInProject(watcher.entry, { ...home, project: projectOf(loop) }),
    )
    .map((slot) => ({ ...identityOf(slot), seen: 'still watching', outcome: null, data: {} }));
  const notice = { lead, watchers, zone, home: homeFlag(home) };
  return {
    type: 'ledger',
    loop: {
      id,
      title,
      owner,
      due: stamp(due),
      project: projectOf(loop),
      reminder: loop.reminder || undefined,
    },
    fromPhone: Boolean(loop.from_phone) || undefined,
    ...(loop.reminder && {
      isNews: !nag || undefined,
      setAt: loop.dated_at ?? loop.created_at,
      stoppable: Boolean(loop.repeat_every) || undefined,
    }),
    ...notice,
    ...loopWording(loop, due, notice, now),
    to: watcherAddressees({ notify: channelsNamed(loop.notify) }, home.settings),
    nag,
    urgent: loop.urgent === true || undefined,
  };
}

export function isTold(
  loop: Loop,
  { due, lead }: Omit<LoopNotice, 'at'>,
  told: readonly ToldNotice[],
  now: Instant,
): boolean {
  // A notice dated in the future was sent while the clock was wrong, and must not suppress the real notice.
  const real = told.filter(({ at }) => at <= now + HOUR);
  // Completing a date can make an earlier notice the latest again, so repeating loops and lead notices count
  // all past notices. Otherwise only the last notice counts, so that a date which is set again gets a new
  // notice.
  const counted = loop.repeat_every || lead !== undefined ? real : real.slice(-1);
  return counted.some((each) => each.due === stamp(due) && each.lead === lead);
}

/** Raises one notice on each of an open loop's lead days, and one for each due date that the loop passes. */
export function noticeLoops(registry: Registry, loops: Loops, { loopNotices }: JournalSummary): void {
  const { home, now } = registry;
  for (const loop of loops.values()) {
    const zone = loop.due_zone ?? home.settings.timezone;
    for (const notice of loop.status === 'open' ? latestNotices(loop, zone, now) : [])
      if (!isTold(loop, notice, loopNotices.get(loop.id) ?? [], now))
        registry.raise(noticeEvent(loop, notice, registry, now));
  }
}
