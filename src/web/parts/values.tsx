import { stamp, timeIfValid, type Instant } from '../../core/time.js';
import { own } from '../../core/values.js';
import {
  calendarDay,
  calendarDaysBetween,
  formatClock,
  formatDistance,
  formatLocal,
} from '../../core/zone.js';
import { linkTo } from '../../messages/links.js';
import { useHome } from './visit.js';

const WEEKDAYS = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'];

/** Formats a day like "Tue 12 Jan 2027". */
export function dayText(instant: Instant, zone: string): string {
  const { weekday, text } = calendarDay(instant, zone);
  return `${WEEKDAYS[weekday - 1]} ${text}`;
}

export const withoutYear = (day: string) => day.replace(/ \d{4}$/, '');

/** Shows a time like "in 3d". With `full`, the date and time come first. */
export function When({ at, full }: { at: Instant | string | null | undefined; full?: boolean }) {
  const {
    settings: { timezone },
    world,
  } = useHome();
  const instant = typeof at === 'number' ? at : timeIfValid(at);
  if (instant === undefined) return null;
  const relative = formatDistance(instant, world.now(), timezone);
  return (
    <time datetime={stamp(instant)} title={formatLocal(instant, timezone)}>
      {full ? `${dayText(instant, timezone)}, ${formatClock(instant, timezone)} (${relative})` : relative}
    </time>
  );
}

/**
 * Links to another site. Every outside link must use this component, since JSX would let a `javascript:`
 * address through.
 */
export function Outside({ url }: { url: unknown }) {
  const href = linkTo(url, useHome().secrets.redact);
  return href === undefined ? null : (
    <a class="outside" href={href} rel="noreferrer noopener" target="_blank">
      {new URL(href).hostname}
      <span aria-hidden="true"> ↗</span>
    </a>
  );
}

const WORDS: Record<string, string> = {
  url: 'URL',
  http: 'web page',
  github: 'GitHub',
  pr: 'pull request',
  cwd: 'directory',
  mtime: 'changes',
  id: 'ID',
};

/** Turns a key into a label, such as "lead_days" into "Lead days". */
export function inWords(key: string): string {
  const words = key
    .split('_')
    .map((word) => own(WORDS, word) ?? word)
    .join(' ');
  return /^(jq|tmux)$/.test(words) ? words : capitalised(words);
}

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** Says when a loop is due, with the date and in calendar days. */
export function Due({ at, zone: ownZone }: { at: string; zone?: string }) {
  const { settings, world } = useHome();
  const [instant, zone] = [Date.parse(at), ownZone ?? settings.timezone];
  const days = calendarDaysBetween(world.now(), instant, zone);
  const distance =
    ['yesterday', 'today', 'tomorrow'][days + 1] ?? (days > 0 ? `in ${days} days` : `${-days} days ago`);
  const clock = formatClock(instant, zone);
  return (
    <time datetime={stamp(instant)}>
      due {dayText(instant, zone)}
      {clock !== END_OF_DAY && `, ${clock}`} ({distance})
    </time>
  );
}

/** The time of a date that was given without one. */
export const END_OF_DAY = '23:59';
