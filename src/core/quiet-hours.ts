import { UserError } from './errors.js';
import { quoted } from './text.js';
import type { Instant } from './time.js';
import { minuteOfDay, nextMinuteOfDay } from './zone.js';

const RANGE = /^([01]?\d|2[0-3]):([0-5]\d) ?[-–] ?([01]?\d|2[0-4]):([0-5]\d)$/;

export function parseQuietHours(text: string): { from: number; until: number } {
  const match = RANGE.exec(text.trim());
  const from = Number(match?.[1]) * 60 + Number(match?.[2]);
  const until = (Number(match?.[3]) * 60 + Number(match?.[4])) % (24 * 60);
  if (!match || from === until)
    throw new UserError(`${quoted(text)} is not a part of the day. Write it like "22:00-07:00".`);
  return { from, until };
}

/** Gives the end of the current quiet hours, or undefined if `now` is outside them. */
export function quietUntil(hours: string, now: Instant, zone: string): Instant | undefined {
  const { from, until } = parseQuietHours(hours);
  const minute = minuteOfDay(now, zone);
  const isQuiet = from < until ? minute >= from && minute < until : minute >= from || minute < until;
  return isQuiet ? nextMinuteOfDay(until, now, zone) : undefined;
}
