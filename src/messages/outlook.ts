// This file has the lines that messages about a watcher share: whether the watcher goes on, and what is in doubt.

import { commandText } from '../core/command-line.js';
import type { WatcherEvent } from '../core/message.js';
import type { MaybeReport } from '../core/phase.js';
import { count, cut, oneLine } from '../core/text.js';
import { formatLocal } from '../core/zone.js';
import { titleOf } from './rendered.js';

/**
 * Formats a time in the event's zone. An event from an older journal may have no zone, and gets the config's
 * zone when it is sent.
 */
export const timeIn = ({ zone = 'UTC' }: WatcherEvent, time: string) => formatLocal(Date.parse(time), zone);

export const commandIn = ({ home = '' }: WatcherEvent, ...words: string[]) =>
  commandText(['watchers', ...words]) + home;

export function outlookLines(event: WatcherEvent): string[] {
  const { type, watchers, watchedUntil, awaitsOnlyRecovery, fromJob, renewable } = event;
  const [watcher] = watchers;
  if (watcher?.watching === undefined) return [];
  if (watcher.watching) {
    const until = watchedUntil ? ` until ${timeIn(event, watchedUntil)}` : '';
    return [`Still watched${until}${awaitsOnlyRecovery ? ', but only to tell you when this is over' : ''}.`];
  }
  if (fromJob) return ['No longer watched: a job runs once.'];
  const date = type === 'triggered' && !renewable ? ['--date', 'DATE'] : [];
  return [`No longer watched. To go on: ${commandIn(event, 'renew', oneLine(watcher.id), ...date)}`];
}

export const wholeChangeLines = (event: WatcherEvent) =>
  typeof event.watchers[0]?.data.change === 'string'
    ? [`The whole change: ${commandIn(event, 'diff', event.id)}`]
    : [];

export function unlessLines({ unless, unlessHappened }: WatcherEvent): string[] {
  if (unlessHappened)
    return [`This may no longer be needed, since this has happened: ${titleOf({ title: unlessHappened })}`];
  if (!unless) return [];
  const { id, title, why } = unless;
  return [oneLine(`First make sure that this has not happened: ${titleOf({ title })} (${id}). ${why}`)];
}

export const whyUnchecked = (cause: string) => `It could not be checked: ${cause}`;
export const mayHaveBeenIt = ({ seen }: Pick<MaybeReport, 'seen'>) =>
  `This may have been it: ${cut(oneLine(seen), 200)}`;

export const OUTDATED_LINE = 'This is outdated: a later message about it has been sent already.';

export function standingLines({ stands }: WatcherEvent): string[] {
  if (!stands) return [];
  return [
    stands.isSo ? 'It is still so.' : `It is no longer so${stands.seen ? `: ${oneLine(stands.seen)}` : '.'}`,
  ];
}

/** The lines of a message that is sent long after its event, or after a later one. */
export function heldLines(event: WatcherEvent): string[] {
  const held = event.isOld ? [`That was on ${timeIn(event, event.at)}.`, ...standingLines(event)] : [];
  return event.outdated ? [...held, OUTDATED_LINE] : held;
}

const MOST_NAMED = 10;

/**
 * Lists a watcher's open maybes in a late or expiry notice, which would be wrong if one of the maybes was the
 * awaited thing.
 */
export function unconfirmedLines(event: WatcherEvent): string[] {
  const maybes = (event.watchers[0]?.data.maybes ?? []) as MaybeReport[];
  const rest = maybes.length - MOST_NAMED;
  return [
    ...(rest > 0
      ? [
          `${count(rest, 'earlier maybe')} left out. See: ${commandIn(event, 'show', event.watchers[0]?.id ?? '')}`,
        ]
      : []),
    ...maybes
      .slice(-MOST_NAMED)
      .map(
        ({ id, at, seen }) =>
          `This may have been it (${timeIn(event, at)}): ${cut(oneLine(seen), 200)}. If so: ${commandIn(event, 'confirm', id)}`,
      ),
  ];
}
