// This file runs `step` for an entry in the registry, and records the result.

import { ownerOf } from '../../core/message.js';
import { lifeOf } from '../../core/phase.js';
import { wholeSeconds } from '../../core/time.js';
import { isOngoing } from '../../core/watcher.js';
import { muteKeys } from '../../store/journal-summary.js';
import type { LooseEntry } from '../registry/entry.js';
import type { Registry, Slot } from '../registry/registry.js';
import { withState } from './bookkeeping.js';
import { eventFor } from './events.js';
import { toAnnounce } from './expiring.js';
import { subjectOf } from './rules.js';
import { step, type Input } from './step.js';

/** The triggers of an ongoing watcher's state that has just ended, if that state began while muted and nobody has heard of it. */
function untoldBlip({ summary, now }: Registry, { id, entry }: Slot, next: LooseEntry): string[] {
  if (summary.mutes.size === 0 || !isOngoing(entry)) return [];
  const { phase } = lifeOf(entry);
  if (phase.name !== 'true' || lifeOf(next).phase.name !== 'waiting') return [];
  const isInside = muteKeys(entry).some((key) => {
    const mute = summary.mutes.get(key);
    return mute && mute.since <= phase.since && now < mute.until;
  });
  return Array.from(isInside ? summary.openEvents.values() : []).flatMap(({ event, progress }) =>
    event.repeats === 'state' &&
    event.type === 'triggered' &&
    ownerOf(event) === id &&
    progress.length === 0 &&
    Date.parse(event.at) >= wholeSeconds(phase.since)
      ? event.id
      : [],
  );
}

/** Applies one input to an entry, and raises the resulting events. */
export function advance(registry: Registry, slot: Slot, input: Input): void {
  const { entry, events: all } = step(subjectOf(slot, registry.home.settings), input, registry.now);
  if (entry === slot.entry) return;
  const blip = untoldBlip(registry, slot, entry);
  if (blip.length > 0)
    registry.journal({ type: 'dropped', events: blip, reason: 'it began and ended while muted' });
  const events = blip.length > 0 ? all.filter(({ type }) => type !== 'recovered') : all;
  const since = 'at' in input ? input.at : registry.now;
  for (const happening of events)
    registry.raise(eventFor(happening, slot, registry, since), { slot, entry: happening.entry });
  // Only a journalled deadline closes the late notice and ends its nags.
  if (input.type === 'answered' && entry.late_at !== slot.entry.late_at)
    registry.change(slot, 'edited', entry, 'a chaser was sent');
  else if (events.length === 0) registry.update(slot, entry);
  // The entry keeps its last event's revision, or the next read would take the entry for a stale copy.
  else if (lifeOf(entry) !== lifeOf(slot.entry))
    registry.update(slot, withState(entry, { rev: slot.entry._state?.rev }));
}

export function cancelWatcher(registry: Registry, slot: Slot, unlessReason?: string): void {
  const input: Input = { type: unlessReason === undefined ? 'cancelled' : 'unless happened' };
  const { entry } = step(subjectOf(slot, registry.home.settings), input, registry.now);
  if (entry !== slot.entry) registry.change(slot, 'cancelled', entry, unlessReason);
}

/** Expires every watcher whose time is up, valid or not, and raises the maybes that were held back. */
export function passTime(registry: Registry, slots: readonly Slot[] = registry.slots): void {
  for (const slot of slots) advance(registry, slot, { type: 'time passed' });
}

/** Raises the notice of the ongoing watchers that expire soon, if one is due. */
export function announceExpiries(registry: Registry): void {
  for (const slot of toAnnounce(registry.slots, registry.now))
    advance(registry, slot, { type: 'expiry is near' });
}
