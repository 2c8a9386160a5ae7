import { UserError } from './errors.js';
import { quoted } from './text.js';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

// A capital M is left out: it is a month to some and a minute to others.
const UNITS: [RegExp, number][] = [
  [/^(ms|milliseconds?)$/i, 1],
  [/^(s|secs?|seconds?)$/i, SECOND],
  [/^m$/, MINUTE],
  [/^(mins?|minutes?)$/i, MINUTE],
  [/^(h|hrs?|hours?)$/i, HOUR],
  [/^(d|days?)$/i, DAY],
  [/^(w|wks?|weeks?)$/i, 7 * DAY],
  [/^(y|yrs?|years?)$/i, 365 * DAY],
];
const PART = /(\d{1,9}(?:\.\d{1,9})?)\s*([a-z]+)\s*/giy;
const LONGEST = 1000 * 365 * DAY;

/** Milliseconds in "90s", "1h30m", "2 weeks" or "half an hour"; undefined for anything else. */
export function tryDuration(text: string): number | undefined {
  if (text === '') return undefined;
  const trimmed = text
    .trim()
    .replace(/^(hour|dai|week)ly$/i, (word) => `1${word.charAt(0)}`)
    .replace(/^half an? /i, '0.5 ')
    .replace(/^(a )?quarter of an hour$/i, '15m')
    .replace(/^(?:an?|one|1) (\w+) and a half$/i, '1.5 $1')
    .replace(/^(an?|one) /i, '1 ')
    .replace(/(?<=[a-z])(,| and) (?=\d)/gi, ' ');
  let total = 0;
  let understood = 0;
  for (const [part, amount, unit = ''] of trimmed.matchAll(PART)) {
    const size = UNITS.find(([names]) => names.test(unit))?.[1];
    if (size === undefined) return undefined;
    total += Number(amount) * size;
    understood += part.length;
  }
  return understood > 0 && understood === trimmed.length && total <= LONGEST ? Math.round(total) : undefined;
}

export function parseDuration(text: string, { zero = false } = {}): number {
  const duration = tryDuration(text);
  if (duration === undefined && /\d ?(mos?|months?)$|^monthly$/i.test(text))
    throw new UserError(
      `${quoted(text)} is not a duration, since months differ in length. Give days, such as 30d.`,
    );
  if (duration === undefined) {
    throw new UserError(
      `${quoted(text)} is not a duration. Give a number and a unit (s, m, h, d or w), such as 30m or 2w.`,
    );
  }
  if (duration === 0 && !zero) throw new UserError(`${quoted(text)} is no time at all. Give more than zero.`);
  return duration;
}

/** Formats a duration in its two largest units: "2d 3h", "15m", "40s". */
export function formatDuration(duration: number): string {
  if (duration < SECOND) return `${Math.max(0, Math.round(duration))}ms`;
  const seconds = Math.round(duration / SECOND);
  const parts: [number, string][] = [
    [Math.floor(seconds / 86_400), 'd'],
    [Math.floor(seconds / 3600) % 24, 'h'],
    [Math.floor(seconds / 60) % 60, 'm'],
    [seconds % 60, 's'],
  ];
  const first = parts.findIndex(([amount]) => amount > 0);
  return parts
    .slice(first, first + 2)
    .filter(([amount]) => amount > 0)
    .map((part) => part.join(''))
    .join(' ');
}

/** Formats the distance from now, rounded to one unit: "in 30d", "5m ago". */
export function formatRelative(moment: number, now: number): string {
  const span = Math.max(SECOND, Math.abs(moment - now));
  const [size, unit] = (
    [
      [DAY, 'd'],
      [HOUR, 'h'],
      [MINUTE, 'm'],
    ] as const
  ).find(([each]) => span >= 1.9 * each) ?? [SECOND, 's'];
  const distance = `${Math.round(span / size)}${unit}`;
  return moment > now ? `in ${distance}` : `${distance} ago`;
}
