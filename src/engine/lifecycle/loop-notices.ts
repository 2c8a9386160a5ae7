import { HOUR } from '../../core/duration.js';
import type { Loop } from '../../core/loop.js';
import { latestNotices, type LoopNotice } from '../../core/occurrences.js';
import { type Instant, stamp } from '../../core/time.js';
import { loopWording } from '../../messages/ledger.js';
import { homeFlag } from '../../home/home.js';
import type { JournalSummary, ToldNotice } from '../../store/journal-summary.js';
import type { Loops } from '../../store/ledger.js';
import { isInProject, projectOf } from '../../home/project.js';
import { addressees } from '../outbox/routes.js';
import { identityOf, type Registry } from '../registry/registry.js';

function raiseNotice(loop: Loop, { due, lead }: LoopNotice, zone: string, registry: Registry): void {
  const { home, now } = registry;
  const { id, title, owner = null } = loop;
  const watchers = registry.slots
    .filter(
      ({ watcher }) =>
        watcher?.entry.linked_loop === id &&
        isInProject(watcher.entry, { ...home, project: projectOf(loop) }),
    )
    .map((slot) => ({ ...identityOf(slot), seen: 'still watching', outcome: null, data: {} }));
  const notice = { lead, watchers, zone, home: homeFlag(home) };
  registry.raise({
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
    ...(loop.reminder && { isNews: true, setAt: loop.dated_at ?? loop.created_at }),
    ...notice,
    ...loopWording(loop, due, notice, now),
    to: addressees(undefined, home.settings),
  });
}

function isTold(loop: Loop, { due, lead }: LoopNotice, told: readonly ToldNotice[], now: Instant): boolean {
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
        raiseNotice(loop, notice, zone, registry);
  }
}
