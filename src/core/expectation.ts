// `expect_every` is a duration or a repeat. Either says when a silence has lasted too long.

import { DAY, formatDuration, HOUR, tryDuration } from './duration.js';
import { UserError } from './errors.js';
import { datesOf, longestGap, scheduleFor } from './repeat/dates.js';
import { parseTypedRepeat } from './repeat/grammar.js';
import { sayRepeat } from './repeat/rule.js';
import { quoted } from './text.js';
import type { Instant } from './time.js';
import { own } from './values.js';
import { expectedEvery, type Entry } from './watcher.js';

export interface Expectation {
  /** What follows "expected". */
  words: string;
  /** Something must come between each two dates. */
  isByDate: boolean;
  /** When a silence that began at `since` has lasted too long. */
  dueAfter(since: Instant): Instant;
}

/** What is done daily is never done at quite the same second, so these words have some slack. */
const WITH_SLACK = { hourly: 1.1 * HOUR, daily: 1.1 * DAY, weekly: 7.7 * DAY, monthly: 34 * DAY };
const END_OF_DAY = 86_340;

/** `from` is when the watching began. */
export function parseExpectation(typed: string, from: Instant, zone: string): Expectation {
  const text = typed.trim();
  const every =
    own(WITH_SLACK, text.toLowerCase()) ??
    tryDuration(text.replace(/^every (?=\d)/i, '').replace(/^every hour$/i, '1h'));
  if (every === 0) throw new UserError(`${quoted(typed)} is no time at all. Give more than zero.`);
  if (every)
    return {
      words: `every ${formatDuration(every)}`,
      isByDate: false,
      dueAfter: (since) => since + Math.round(every),
    };
  const rule = parseTypedRepeat(text);
  if (rule.starting || rule.until || rule.span || rule.count || rule.repeat.afterDone)
    throw new UserError(
      `${quoted(typed)} has a start or an end. Give those as the watcher's starts and expires.`,
    );
  const { repeat, first } = scheduleFor(rule, { now: from, zone, usualTime: END_OF_DAY });
  const earlier = scheduleFor(rule, { now: from - longestGap(repeat), zone, usualTime: END_OF_DAY }).first;
  return {
    words: sayRepeat(repeat).replace(/ at (?=\d|mid)/, ' by '),
    isByDate: true,
    dueAfter(since) {
      const [next = Infinity, afterNext = Infinity] = datesOf(repeat, first, zone, since - 1);
      if (since > from) return afterNext;
      // What was due by the first date may have come before the watching began, unless most of its time was still ahead.
      let previous = earlier;
      for (const date of datesOf(repeat, earlier, zone, earlier)) {
        if (date >= next) break;
        previous = date;
      }
      return next - since >= since - previous ? next : afterNext;
    },
  };
}

/** An entry's expectation, unless it has none or that cannot be read. */
export function expectationOf(entry: Partial<Entry>, from: Instant, zone: string): Expectation | undefined {
  const typed = expectedEvery(entry);
  try {
    return typed === undefined ? undefined : parseExpectation(typed, from, zone);
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
