// This part of the journal's summary tracks the events that were sent with buttons or take a reply. It keeps
// the buttons and replies working if the journal is lost, and lets a reminder list those events.

import { DAY } from '../core/duration.js';
import { batchOf, firstOf, isInboxType, messageName, type WatcherEvent } from '../core/message.js';
import type { Instant } from '../core/time.js';
import type { Attempt } from './journal-records.js';

export interface Answerable {
  event: WatcherEvent;
  sentAt: Instant;
  channels: string[];
  /** The messages that carried the event, by `messageName`. */
  names: string[];
}

const MOST_KEPT = 200;
const MOST_NAMES = 20;
const KEPT_FOR = 30 * DAY;

export function noteCodedAttempt(
  answerable: Map<string, Answerable>,
  sent: WatcherEvent,
  { channel, message, events }: Attempt,
  at: Instant,
): void {
  const name = messageName(message, batchOf(events));
  const first = firstOf(sent);
  if (isInboxType(first.type)) {
    const { channels = [], names = [] } = answerable.get(first.id) ?? {};
    answerable.set(first.id, {
      event: first,
      sentAt: at,
      channels: [...new Set([...channels, channel])],
      names,
    });
  }
  for (const id of sent.lists ?? [first.id]) {
    const known = answerable.get(id);
    if (!known) continue;
    known.names = [...new Set([...known.names, name])].slice(-MOST_NAMES);
  }
  for (const [id, { sentAt }] of answerable)
    if (answerable.size > MOST_KEPT || at - sentAt > KEPT_FOR) answerable.delete(id);
}
