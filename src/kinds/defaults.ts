// These are the values that a watcher gets for the options that nobody gave.

import { DAY, MINUTE } from '../core/duration.js';
import { MAX_LIFE_DAYS } from '../core/limits.js';
import { expectedEvery, isOngoing, textOr, type Entry, type StoredEntry } from '../core/watcher.js';
import type { Kind } from './kind.js';
import { factsOf } from './table.js';

type Asked = Pick<Entry, 'kind' | 'config'> & Partial<Entry>;

export const DEFAULT_LIFE = 30 * DAY;

export const defaultLife = (entry: Partial<Entry>) =>
  isOngoing(entry) ? MAX_LIFE_DAYS * DAY : (factsOf(entry).defaultLife ?? DEFAULT_LIFE);

export const defaultCadenceMinutes = (entry: Asked) =>
  (factsOf(entry).defaultCadence ?? 15 * MINUTE) / MINUTE;

export function defaultTitle(kind: Kind, entry: Asked & Pick<StoredEntry, '_state'>): string {
  const title =
    expectedEvery(entry) === undefined
      ? kind.title(entry.config)
      : (factsOf(entry).quietTitle ?? `Has stopped happening: ${kind.title(entry.config)}`);
  const named = entry._state?.named;
  return named ? title.replace(named.place, () => named.name) : title;
}

/** The title of a late notice, if the kind has better words than "Late" and the watcher's title. */
export function lateTitle(entry: Partial<Entry>): string | undefined {
  const title = textOr(entry.title, '');
  const opening = factsOf(entry).lateOpening;
  return opening && title.startsWith(opening.usual) ? title.replace(opening.usual, opening.late) : undefined;
}

/** The next action of a watcher whose title says it all. Any other watcher must be given a next action. */
export function defaultNextAction(entry: Asked): string | undefined {
  const { kind, config } = entry;
  if (expectedEvery(entry) !== undefined)
    return kind === 'ping' ? 'Find out why.' : 'Find out why it has stopped.';
  if (config.down) return 'Find out why it is down.';
  if (config.changed || (kind === 'file_mtime' && !config.unchanged_for)) return 'See what has changed.';
  if (kind === 'ping') return 'See how it went.';
  if (kind === 'feed') return 'Read it.';
  if (kind === 'price') return 'Buy it, if you still want it.';
  return kind === 'certificate' || kind === 'domain' ? 'Renew it.' : undefined;
}

/** Whether a watcher only reminds, as one that `remind` has made does. Its text is both its title and its next action. */
export const isReminder = ({ kind, title, escalate }: Partial<Entry>) =>
  kind === 'date_reached' && title === escalate;
