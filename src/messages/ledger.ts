import { commandText } from '../core/command-line.js';
import type { Loop } from '../core/loop.js';
import type { WatcherEvent } from '../core/message.js';
import { occurrences } from '../core/occurrences.js';
import { count, cut, oneLine } from '../core/text.js';
import { timeIfValid, type Instant } from '../core/time.js';
import { calendarDaysBetween, formatLocal, localDay } from '../core/zone.js';
import { titleOf, type Content } from './rendered.js';

export function ledger({ watchers, loop, subject: own, advice = [] }: WatcherEvent): Content {
  const subject = own ? titleOf({ title: own }) : `Overdue: ${titleOf(loop ?? { title: '' })}`;
  return {
    type: 'ledger',
    subject,
    watchers,
    loop,
    sizes: [0, 0],
    body: () => [subject, ...advice.map(oneLine)].join('\n'),
  };
}

/** The subject of a notice that comes before its due date, or undefined once that date has passed. */
export function dueSubject(title: string, due: Instant, now: Instant, zone: string): string | undefined {
  if (due <= now) return undefined;
  const days = calendarDaysBetween(now, due, zone);
  return `Due ${days <= 0 ? 'today' : days === 1 ? 'tomorrow' : `in ${count(days, 'day')}`}: ${title}`;
}

function missedLines(missed: readonly Instant[], zone: string): string[] {
  const named = missed.slice(-3).map((date) => formatLocal(date, zone));
  const more = missed.length > 3 ? `, and ${count(missed.length - 3, 'earlier time')}` : '';
  return missed.length > 0 ? [`It was also due ${named.join(', ')}${more}, when it could not be sent.`] : [];
}

export function loopWording(
  loop: Loop,
  due: Instant,
  {
    lead,
    watchers,
    zone,
    home = '',
    missed,
  }: Pick<WatcherEvent, 'lead' | 'watchers' | 'home'> & { zone: string; missed: readonly Instant[] },
  now: Instant,
): Pick<WatcherEvent, 'subject' | 'advice'> {
  const { id, title, owner, repeat_every: repeats } = loop;
  if (loop.reminder) {
    const [first, second] = occurrences(loop, zone, due + 1);
    const next = (first ?? 0) > due ? first : second;
    const again =
      next === undefined
        ? ['This is the last one.']
        : [
            `The next is ${formatLocal(next, zone)}.`,
            `To stop it: ${commandText(['watchers', 'cancel', id])}${home}`,
          ];
    return {
      subject: dueSubject(title, due, now, zone) ?? title,
      advice: [
        `A reminder for ${formatLocal(due, zone)}.`,
        ...missedLines(missed, zone),
        ...(repeats ? again : []),
      ],
    };
  }
  const oldest = timeIfValid(loop.due) ?? due;
  const oldestDay = localDay(oldest, zone).date;
  const complete = [
    'watchers',
    'ledger',
    'update',
    id,
    '--status',
    'completed',
    ...(repeats ? ['--occurrence', oldestDay] : []),
  ];
  // A loop that repeats or has lead days only marks a date, and needs no watcher.
  const note = loop.notes.findLast(({ occurrence }) => !occurrence);
  const unwatched =
    repeats || loop.lead_days?.length
      ? []
      : [note ? `Last note: ${cut(oneLine(note.text), 200)}` : 'Nothing is watching it.'];
  return {
    subject: dueSubject(title, due, now, zone),
    advice: [
      `It ${lead === undefined ? 'was' : 'is'} due ${formatLocal(due, zone)}${owner ? `, from ${owner}` : ''}.`,
      ...(oldest < due ? [`An earlier one is still open: that of ${oldestDay}.`] : []),
      ...(watchers.length > 0
        ? [`Watched by: ${watchers.map((watcher) => watcher.id).join(', ')}`]
        : unwatched),
      `When ${oldest < due ? 'that' : 'it'} is done: ${commandText(complete)}${home}`,
    ],
  };
}
