// An action keeps what it changed as that was before, so one undo serves every action.

import { DAY } from '../core/duration.js';
import { UserError } from '../core/errors.js';
import { digest } from '../core/ids.js';
import type { Loop } from '../core/loop.js';
import { ownerOf, type WatcherEvent } from '../core/message.js';
import { hasEnded, lifeOf } from '../core/phase.js';
import type { Undone } from '../core/reports.js';
import { quoted } from '../core/text.js';
import { stamp, timeIfValid } from '../core/time.js';
import { canonicalJson } from '../core/values.js';
import { publicEntry } from '../core/watcher.js';
import { formatLocal } from '../core/zone.js';
import { cancelWatcher } from '../engine/lifecycle/advance.js';
import { subjectOf } from '../engine/lifecycle/rules.js';
import { step } from '../engine/lifecycle/step.js';
import { supersededBecause } from '../engine/lifecycle/unless.js';
import { channelsOf, watcherAddressees } from '../engine/outbox/routes.js';
import type { LooseEntry } from '../engine/registry/entry.js';
import type { Registry } from '../engine/registry/registry.js';
import { putImages, type Transaction } from '../engine/registry/transaction.js';
import { commandFor, type Home } from '../home/home.js';
import { scopedKey } from '../home/project.js';
import { isReminder } from '../kinds/defaults.js';
import { isJob } from '../kinds/job.js';
import { messageFor } from '../messages/events.js';
import { journalIndex, type PastAction } from '../store/journal-index.js';
import { EVENT_PARTS, type EventImage, type Image, type Images } from '../store/journal-records.js';
import { readableLoops, usesOwnLedger } from '../store/ledger.js';
import type { Remindable } from '../store/to-remind.js';
import { defineAction, titlesOf } from './action.js';
import { activeByKey } from './watchers/keys.js';

const MOST_AGE = DAY;

/** Whose actions `undo` takes back: a front end's in one project, or a channel's. */
export const sourceOf = ({ caller, project }: Home) =>
  [caller?.source ?? 'library', project ?? []].flat().join(' ');

/** A digest of all that a user or an event can change in a watcher. A check that finds nothing leaves it the same. */
function standingOfEntry(entry: LooseEntry | undefined): string {
  const {
    next_check_at: _next,
    last_checked_at: _last,
    last_error: _error,
    last_near_miss: _miss,
    ...rest
  } = publicEntry(entry ?? {});
  const life = lifeOf(entry ?? {});
  const facts = [
    life.fired,
    life.phase.name === 'true',
    life.deadline,
    life.expiry,
    life.maybes?.map(({ id }) => id),
  ];
  return digest(canonicalJson([rest, facts]));
}

const standingOfLoop = (loop: Loop | undefined) => digest(canonicalJson(loop));
const CLEARED = 'cleared';
const standingOfEvent = (type: string, snoozedUntil = 0) => `${type} ${snoozedUntil}`;

/** A maybe that is told together with others has no event of its own, for an undo to put in the place of its trigger. */
const asMaybe = ({ confirmed: _confirmed, note: _note, watchers, ...event }: WatcherEvent): WatcherEvent => ({
  ...event,
  type: 'maybe',
  watchers: watchers.map((watcher) => ({
    ...watcher,
    data: { ...watcher.data, why: 'its confirmation was undone', maybes: [] },
  })),
});

/** The events that a transaction names, each with how the transaction leaves it. */
function namedEvents({ changes }: Transaction): Map<string, { left: string; event?: WatcherEvent }> {
  return new Map(
    changes.flatMap((record): [string, { left: string; event?: WatcherEvent }][] => {
      if (record.type === 'ack') return record.events.map((id) => [id, { left: CLEARED }]);
      if (record.type !== 'snoozed' && !(record.type === 'event' && record.event.confirmed)) return [];
      const { event } = record;
      const until = record.type === 'snoozed' ? Date.parse(record.until) : 0;
      const former = record.type === 'snoozed' ? event : asMaybe(event);
      return [[event.id, { left: standingOfEvent(event.type, until), event: former }]];
    }),
  );
}

function eventImages(transaction: Transaction, owners: ReadonlySet<string>): EventImage[] {
  const { home, summary } = transaction;
  const partsOf = (id: string) =>
    Object.fromEntries(EVENT_PARTS.map((name) => [name, summary[name].get(id) ?? null]));
  const images = new Map<string, EventImage>();
  const named = namedEvents(transaction);
  // Ending a watcher or a loop also ends what was still to be sent about it, and an event's reminder goes with the event.
  for (const { event } of [...summary.openEvents.values(), ...summary.toRemind.values()]) {
    const isNamed = named.has(event.reminder?.event ?? '') || undefined;
    if (isNamed || owners.has(ownerOf(event) ?? ''))
      images.set(event.id, { event, wasCleared: false, parts: partsOf(event.id), isNamed });
  }
  const known = named.size > 0 ? journalIndex(home).events : undefined;
  for (const [id, { left, event: latest }] of named) {
    const { event = latest, clearedBy } = known?.get(id) ?? { clearedBy: 'nothing' };
    if (event)
      images.set(id, { event, wasCleared: Boolean(clearedBy), parts: partsOf(id), isNamed: true, left });
  }
  return [...images.values()];
}

/** What a transaction has changed. It must not have been saved yet, since the journal still has to show the time before. */
export function imagesOf(transaction: Transaction, isUndoable: boolean): Images {
  const { opened: registry, changedLoops } = transaction;
  const entries = Array.from(registry?.formers ?? [], ([id, before]) => {
    const after = registry?.find(id)?.entry;
    return {
      id,
      before: isUndoable ? before : undefined,
      after: after && publicEntry(after),
      left: standingOfEntry(after),
    };
  });
  const loops = changedLoops.map((image) => ({ ...image, left: standingOfLoop(image.after) }));
  const owners = new Set([...entries, ...loops].map(({ id }) => id));
  return { entries, loops, events: isUndoable ? eventImages(transaction, owners) : [] };
}

const changedSince = (thing: { title?: unknown } | undefined) =>
  new UserError(`${titlesOf([thing ?? {}])} has changed since, so nothing was undone.`);

/** Restores a watcher. Returns why the watcher stays as it is, if it does. */
function restoreEntry(
  registry: Registry,
  { id, before, after, left }: Image<LooseEntry>,
  action: string,
): string[] {
  const slot = registry.find(id);
  if (standingOfEntry(slot?.entry) !== left || !slot) throw changedSince(after);
  if (!before) {
    cancelWatcher(registry, slot);
    registry.remove([slot]);
    return [];
  }
  const comesBack = hasEnded(slot.entry) && !hasEnded(before);
  if (comesBack && isJob(before))
    return [`${titlesOf([before])} stays cancelled, since its command was stopped.`];
  if (comesBack && before.key && activeByKey(registry).has(scopedKey(before)))
    throw new UserError(`Another watcher has the key of ${titlesOf([before])} now, so nothing was undone.`);
  const subject = subjectOf(slot, registry.home.settings);
  registry.change(
    slot,
    'undone',
    step(subject, { type: 'restored', former: before }, registry.now).entry,
    action,
  );
  return [];
}

/** The next sweep would end such a watcher without a message, after the user had been told that the watcher is back. */
function refuseSuperseded(transaction: Transaction, { entries, loops }: Images): void {
  for (const { id, before } of entries) {
    const { registry, home } = transaction;
    const slot = registry.find(id);
    if (!slot || hasEnded(slot.entry)) continue;
    const known =
      loops.length > 0 ? new Map(transaction.loops.map((loop) => [loop.id, loop])) : readableLoops(home);
    const reason = supersededBecause(slot, registry, known);
    if (reason)
      throw new UserError(
        `${titlesOf([before ?? {}])} would be cancelled again at once: ${reason}. Nothing was undone.`,
      );
  }
}

function restoreEvent(
  transaction: Transaction,
  { event, wasCleared, parts, isNamed, left }: EventImage,
): void {
  const { home, summary } = transaction;
  const { id, loop, note } = event;
  const now = journalIndex(home).events.get(id);
  const standing = now?.clearedBy
    ? CLEARED
    : standingOfEvent(now?.event.type ?? '', summary.toRemind.get(id)?.snoozedUntil);
  if (left !== undefined && standing !== left) throw changedSince(loop ?? event.watchers[0]);
  if (isNamed) {
    transaction.journal(
      { type: 'reopened', event, parts },
      ...(wasCleared ? [{ type: 'ack' as const, events: [id] }] : []),
    );
    const noted = now?.event.confirmed && !event.confirmed ? (now.event.note ?? note) : undefined;
    for (const each of noted && usesOwnLedger(home) ? transaction.loops : [])
      each.notes = each.notes.filter((kept) => kept.event !== id);
    return;
  }
  // A loop that is open again gets its dropped notice anew. What has been sent since must not be owed again.
  const isOwed = now?.clearedBy === 'dropped' ? !loop : Boolean(summary.openEvents.get(id)?.outdatedBy);
  const lostReminders = !now?.clearedBy && parts.toRemind && !summary.toRemind.has(id);
  if (isOwed || lostReminders)
    transaction.journal({ type: 'reopened', event, parts: isOwed ? parts : { toRemind: parts.toRemind } });
}

const offerOf = (home: Home, opening: string, { text, ids }: PastAction) =>
  ` ${opening}: ${text}. To take that back: ${commandFor(home, 'undo', ids[0] ?? '')}`;

function actionToUndo(home: Home, id: string | undefined): PastAction & { images: Images } {
  const { actions } = journalIndex(home);
  const since = stamp(home.world.now() - MOST_AGE);
  const recent = [...new Set(actions.values())].filter(
    ({ text, at, action, isUndone }) => text && at >= since && action !== 'undo' && !isUndone,
  );
  const standing = recent.filter(({ source }) => source === sourceOf(home));
  const meant = id === undefined ? standing.at(-1) : actions.get(id);
  if (!meant && id !== undefined) throw new UserError(`There is no action ${quoted(id)}.`);
  if (!meant) {
    const other = recent.findLast(({ undoable }) => undoable);
    const maySeeAll = !home.isConfined && !sourceOf(home).startsWith('channel ');
    const offer = other && maySeeAll ? offerOf(home, 'Elsewhere', other) : '';
    throw new UserError(`There is nothing to undo: nothing was done here in the past day.${offer}`);
  }
  if (meant.isUndone) throw new UserError('That was undone already.');
  if (meant.at < since) throw new UserError('That was over a day ago, so it cannot be undone.');
  if (meant.undoable && meant.images) return { ...meant, images: meant.images };
  const earlier = id === undefined ? standing.findLast(({ undoable }) => undoable) : undefined;
  const offer = earlier ? offerOf(home, 'Before that came', earlier) : '';
  throw new UserError(`This cannot be undone: ${meant.text ?? 'it changed nothing'}.${offer}`);
}

function isOnlyOfReminders({ entries, loops, events }: Images, channel: string, { settings }: Home): boolean {
  const goesHere = (to: string[] | null) => channelsOf({ to }, settings).includes(channel);
  const isSentHere = (routed: object) => goesHere(watcherAddressees(routed, settings));
  return (
    entries.every(({ after = {} }) => isReminder(after) && isSentHere(after)) &&
    loops.every(({ after }) => after?.reminder && isSentHere(after)) &&
    events.every(
      ({ event: { loop, setAt, watchers, to } }) =>
        (loop ? loop.reminder : setAt && watchers[0]?.title === watchers[0]?.escalate) && goesHere(to),
    )
  );
}

/** Takes back the action with this id, or else the caller's last action. `remindersOf` limits that to a channel's reminders. */
export const undo = defineAction<{ id?: string; remindersOf?: string }, Undone>({
  prepare({ home }, { id, remindersOf }) {
    // A refusal comes before the lock is taken, so that a mistyped home creates no files.
    const meant = actionToUndo(home, id);
    if (remindersOf !== undefined && !isOnlyOfReminders(meant.images, remindersOf, home))
      throw new UserError(
        `From here, only what was done to a reminder can be undone.${offerOf(home, 'The last action was', meant)}`,
      );
    return (transaction) => {
      const { action, ids, text = '', images } = actionToUndo(home, meant.ids[0]);
      const warnings = images.entries.flatMap((image) => restoreEntry(transaction.registry, image, action));
      if (warnings.length > 0 && warnings.length === images.entries.length + images.loops.length)
        throw new UserError(`Nothing was undone. ${warnings.join(' ')}`);
      for (const { id: loop, after, left } of images.loops)
        if (standingOfLoop(transaction.loops.find((each) => each.id === loop)) !== left)
          throw changedSince(after);
      if (images.loops.length > 0)
        putImages(
          transaction.loops,
          images.loops.map((each) => ({ id: each.id, after: each.before })),
        );
      refuseSuperseded(transaction, images);
      for (const image of images.events) restoreEvent(transaction, image);
      transaction.undoes = ids[0];
      const restored = restoredBy(images, home.settings.timezone);
      return { action, text, restored, warnings };
    };
  },
  words: ({ text }) => `Undone: ${text}`,
});

/** Says how things stand again, in a line for each. */
function restoredBy({ entries, loops, events }: Images, zone: string): string[] {
  const timeOf = (time: unknown) => formatLocal(timeIfValid(time) ?? 0, zone);
  const line = (
    before: { title?: unknown } | undefined,
    after: { title?: unknown } | undefined,
    how: string,
  ) => `${titlesOf([before ?? after ?? {}])} ${before ? how : 'is removed'}.`;
  return [
    // A reminder that only stood in for another is no news beside that other's return.
    ...loops
      .filter(({ before, after }) => before ?? !loops.some((each) => each.before?.title === after?.title))
      .map(({ before, after }) =>
        line(
          before,
          after,
          `is ${before?.status} again${before?.due && !before.reminder ? `, due ${timeOf(before.due)}` : ''}`,
        ),
      ),
    ...entries.flatMap(({ before, after }) => {
      if (before && isJob(before) && after?.status !== before.status) return [];
      return line(
        before,
        after,
        before?.status === 'active'
          ? `is ${isReminder(before) ? `set for ${timeOf(before.config?.date)}` : `watched until ${timeOf(before.expires_at)}`}`
          : `is ${before?.status} again, and not watched`,
      );
    }),
    ...events.flatMap(({ event, wasCleared, parts, left }) => {
      const until = (parts.toRemind as Remindable | null)?.snoozedUntil;
      const how = wasCleared
        ? 'is acknowledged again'
        : until
          ? `is snoozed until ${formatLocal(until, zone)} again`
          : 'is in the inbox';
      return left === undefined || event.reminder ? [] : `The message “${messageFor(event).subject}” ${how}.`;
    }),
  ];
}
