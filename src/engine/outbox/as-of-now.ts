// A message may be sent long after its event. These functions bring the event up to date for that moment.

import { HOUR, MINUTE } from '../../core/duration.js';
import type { Loop } from '../../core/loop.js';
import {
  firstOf,
  isInboxType,
  ownerOf,
  type EventType,
  type NewEvent,
  type WatcherEvent,
} from '../../core/message.js';
import { latestNotices, occurrences } from '../../core/occurrences.js';
import { ended, endOf, hasFired, lifeOf, storedLife } from '../../core/phase.js';
import { timeIfValid, type Instant } from '../../core/time.js';
import { textOr } from '../../core/watcher.js';
import type { Settings } from '../../home/config.js';
import type { Home } from '../../home/home.js';
import { dueSubject } from '../../messages/ledger.js';
import { lastToldKey } from '../../store/allowances.js';
import type { Destination } from '../../store/journal-records.js';
import { JournalSummary, type OpenEvent } from '../../store/journal-summary.js';
import { lastAnsweredAt } from '../lifecycle/bookkeeping.js';
import { withOutlook } from '../lifecycle/outlook.js';
import { stateOf } from '../registry/entry.js';
import type { Slot } from '../registry/registry.js';
import type { Outstanding } from './delivery.js';

const TELLS_WHAT_WAS_SEEN: readonly EventType[] = ['triggered', 'recovered', 'maybe'];

function unlessHappened({ unlessTarget }: WatcherEvent, { revisions }: JournalSummary): string | undefined {
  return unlessTarget && hasFired({ _state: revisions.get(unlessTarget.id)?.state })
    ? unlessTarget.title
    : undefined;
}

/** Updates an event with whether its watcher is still watching now. */
export function asOfNow(
  event: WatcherEvent,
  summary: JournalSummary,
  { settings, world }: Home,
): WatcherEvent {
  const [watcher] = event.watchers;
  if (watcher?.watching === undefined) return event;
  const revision = summary.revisions.get(watcher.id);
  const life = storedLife({ _state: revision?.state });
  const isOver = !revision || revision.gone || (timeIfValid(revision.expires_at) ?? Infinity) <= world.now();
  const current = isOver && !endOf(life) ? ended(life, 'expired') : life;
  return withOutlook(
    { zone: settings.timezone, ...event, unlessHappened: unlessHappened(event, summary) },
    current,
    revision?.expires_at,
  );
}

/** How the state of a trigger stands, if its watcher has been checked since. */
function standing(event: WatcherEvent, slot: Slot | undefined): WatcherEvent['stands'] {
  const { entry, watcher } = slot ?? {};
  const isState =
    firstOf(event).type === 'triggered' && (event.repeats === 'state' || event.awaitsOnlyRecovery);
  if (
    !entry ||
    !watcher ||
    !isState ||
    entry.last_error ||
    (lastAnsweredAt(entry) ?? 0) <= Date.parse(event.at)
  )
    return undefined;
  return { isSo: lifeOf(entry).phase.name !== 'waiting', seen: textOr(stateOf(entry)?.seen, undefined) };
}

/**
 * Does what `asOfNow` does. A message that was held also says how old it is and how things stand, or how far off its
 * loop's date now is.
 */
export function asSentNow(
  event: WatcherEvent,
  summary: JournalSummary,
  home: Home,
  { to, find }: { to?: Destination; find?: (id: string) => Slot | undefined } = {},
): WatcherEvent {
  const { loop, lead, zone = home.settings.timezone } = event;
  const now = home.world.now();
  if (loop && lead !== undefined)
    return { ...event, subject: dueSubject(loop.title, Date.parse(loop.due), now, zone) };
  const current = asOfNow(event, summary, home);
  const told =
    to && isInboxType(event.type) && !loop ? summary.lastTold.get(lastToldKey(to, event)) : undefined;
  const isOutdated = told !== undefined && told.seq > (summary.openEvents.get(event.id)?.seq ?? 0);
  const age = now - Date.parse(event.at);
  if (!isOutdated && age < MINUTE) return current;
  const stands = standing(
    event,
    event.repeats || event.awaitsOnlyRecovery ? find?.(ownerOf(event) ?? '') : undefined,
  );
  const isOld = TELLS_WHAT_WAS_SEEN.includes(event.type) && age > 2 * HOUR;
  return { ...current, stands, outdated: isOutdated || undefined, isOld: isOld || undefined };
}

export function whyNotLate(
  { watchers: [watcher] }: WatcherEvent,
  { revisions }: JournalSummary,
): string | undefined {
  const revision = revisions.get(watcher?.id ?? '');
  if (!revision) return undefined;
  const life = storedLife({ _state: revision.state });
  if (endOf(life) === 'cancelled') return 'the watcher was cancelled';
  if (life.deadline?.was === 'met') return 'it has happened since';
  return life.deadline?.at === timeIfValid(watcher?.data.late_at) ? undefined : 'its deadline was changed';
}

/** Why a notice that a watcher expires soon is no longer true, or undefined if it is true or another event. */
export function whyNotExpiring(event: WatcherEvent, { revisions }: JournalSummary): string | undefined {
  if ((event.reminder ?? event).type !== 'expiring') return undefined;
  const [watcher] = event.watchers;
  const revision = revisions.get(watcher?.id ?? '');
  if (!revision || revision.gone || endOf(storedLife({ _state: revision.state })))
    return 'the watcher has ended';
  return timeIfValid(revision.expires_at) === timeIfValid(watcher?.data.expires_at)
    ? undefined
    : 'its expiry was changed';
}

/** Why the date of a loop's notice is not open any more, if it is not. */
export function whyNotOpen(event: NewEvent, loop: Loop, zone: string): string | undefined {
  if (loop.status !== 'open') return `the loop is ${loop.status}`;
  const due = timeIfValid(event.loop?.due) ?? 0;
  for (const date of occurrences(loop, zone, due)) {
    if (date === due) return undefined;
    if (date > due) break;
  }
  return 'that date was completed or moved';
}

function whyNotDue(event: WatcherEvent, loop: Loop, zone: string, now: Instant): string | undefined {
  const why = whyNotOpen(event, loop, zone);
  if (why) return why;
  const due = timeIfValid(event.loop?.due) ?? 0;
  // A reminder still goes after later notices, since the user asked for it, but not once its date has passed.
  const isLatest =
    (event.reminder && !loop.reminder && (event.lead === undefined || due > now)) ||
    latestNotices(loop, zone, now).find((each) => each.due === due && each.lead === event.lead);
  return isLatest ? undefined : 'a later notice says more';
}

/**
 * Why an event that is still owed must no longer be sent, or undefined if it is still true. A trigger is always
 * sent.
 */
export function whyUntrue(
  { event, outdatedBy: change }: OpenEvent,
  { summary, loops }: Pick<Outstanding, 'summary' | 'loops'>,
  { timezone }: Settings,
  now: Instant,
): string | undefined {
  if (change) return `outdated by a later event: ${change}`;
  const isNag = typeof event.reminder?.number === 'number';
  if ((isNag || event.type === 'late') && unlessHappened(event, summary))
    return 'its unless has happened since';
  if (firstOf(event).type === 'late') return whyNotLate(event, summary);
  const loop = event.loop && loops?.get(event.loop.id);
  return loop ? whyNotDue(event, loop, loop.due_zone ?? timezone, now) : whyNotExpiring(event, summary);
}
