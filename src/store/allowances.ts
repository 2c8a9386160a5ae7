// This part of the journal's summary tracks what each destination has been sent lately.

import { HOUR, MINUTE } from '../core/duration.js';
import { isGroupable, ownerOf, type EventType, type WatcherEvent } from '../core/message.js';
import type { Instant } from '../core/time.js';
import { destinationName, type Destination } from './journal-records.js';

/** A destination may get this many messages at once, and then one more after each interval. */
const BURST = 3;

export interface Allowance {
  key: string;
  interval: number;
}

/** When each allowance will be whole again. */
export type Allowances = Map<string, Instant>;

export const channelAllowance = (to: Destination, urgent: boolean | undefined): Allowance => ({
  key: `${destinationName(to)}\n${urgent ? 'urgent' : ''}`,
  interval: MINUTE,
});

/** Only a watcher of things that come has an allowance of its own. */
export function watcherAllowance(to: Destination, event: WatcherEvent): Allowance | undefined {
  if (event.repeats !== 'things' || event.type !== 'triggered') return undefined;
  return {
    key: `${destinationName(to)}\nwatcher ${ownerOf(event)}`,
    interval: event.urgent ? 15 * MINUTE : HOUR,
  };
}

/** How many messages an allowance has left, which is below zero if it is overdrawn, and when it next has one. */
export function balanceOf(
  all: Allowances,
  { key, interval }: Allowance,
  now: Instant,
): { left: number; nextAt: Instant } {
  const stored = all.get(key) ?? 0;
  // No allowance is used up this far ahead, so the clock must have gone back.
  const wholeAt = stored - now > 2 * BURST * interval ? now : Math.max(now, stored);
  return { left: BURST - Math.ceil((wholeAt - now) / interval), nextAt: wholeAt - (BURST - 1) * interval };
}

/** Counts one message, which held these events, against each allowance that it falls under. -1 takes that back. */
export function spend(
  all: Allowances,
  to: Destination,
  events: readonly WatcherEvent[],
  at: Instant,
  messages: 1 | -1,
): void {
  const used = events
    .filter(isGroupable)
    .flatMap((event) => [channelAllowance(to, event.urgent), watcherAllowance(to, event) ?? []].flat());
  for (const allowance of new Map(used.map((each) => [each.key, each])).values())
    all.set(
      allowance.key,
      balanceOf(all, allowance, at).nextAt + (BURST - 1 + messages) * allowance.interval,
    );
}

/** The newest event of a watcher that a destination has taken. */
export interface LastTold {
  seq: number;
  type: EventType;
  at: Instant;
  flapping?: true;
}

export const lastToldKey = (to: Destination, event: WatcherEvent) =>
  `${destinationName(to)}\n${ownerOf(event)}`;
