// What is kept of a service's answers. Its size is fixed, however often the service is checked.

import { DAY, HOUR } from './duration.js';
import { count } from './text.js';
import { stamp, type Instant } from './time.js';

/** Each value is one string of "NUMBER:NUMBER…" items, so that it takes one line of the registry. */
export interface Uptime {
  /** "PERIOD:GOOD:ALL", for the last hours and days. */
  hours: string;
  days: string;
  /** "FROM:TO" in seconds, where TO is 0 while the outage lasts. */
  outages: string;
}

export interface ServiceReport {
  /** The share of good answers in the last 30 days, from 0 to 1. */
  good_share: number | null;
  answers: number;
  /** The latest outages of those days. */
  outages: { from: string; to: string | null }[];
  /** The share of good answers in each of the last 24 hours, the current one last. An hour with no answer has null. */
  last_day: (number | null)[];
}

const DAYS = 30;
const MOST_OUTAGES = 20;

const itemsOf = (text: unknown) =>
  typeof text === 'string' && text !== ''
    ? text
        .split(' ')
        .map((item) => item.split(':').map(Number))
        .filter((item) => item.every(Number.isFinite))
    : [];
const textOf = (items: number[][]) => items.map((item) => item.join(':')).join(' ');
const recent = (text: unknown, now: number, most: number) =>
  itemsOf(text).filter(([period = 0]) => period > now - most && period <= now);

function counted(text: unknown, period: number, most: number, isGood: boolean): string {
  const items = recent(text, period, most);
  const [, good = 0, all = 0] = items.at(-1)?.[0] === period ? (items.pop() ?? []) : [];
  return textOf([...items, [period, good + Number(isGood), all + 1]]);
}

export function withServiceAnswer(former: Uptime | undefined, isGood: boolean, at: Instant): Uptime {
  const outages = itemsOf(former?.outages);
  const open = outages.at(-1)?.[1] === 0 ? outages.at(-1) : undefined;
  if (open && isGood) open[1] = Math.floor(at / 1000);
  if (!open && !isGood) outages.push([Math.floor(at / 1000), 0]);
  return {
    hours: counted(former?.hours, Math.floor(at / HOUR), 24, isGood),
    days: counted(former?.days, Math.floor(at / DAY), DAYS, isGood),
    outages: textOf(outages.slice(-MOST_OUTAGES)),
  };
}

export function serviceReport(uptime: Uptime | undefined, now: Instant): ServiceReport {
  const days = recent(uptime?.days, Math.floor(now / DAY), DAYS);
  const [good, all] = [1, 2].map((index) => days.reduce((sum, day) => sum + (day[index] ?? 0), 0)) as [
    number,
    number,
  ];
  const hours = new Map(itemsOf(uptime?.hours).map(([hour, fine = 0, of = 1]) => [hour, fine / of]));
  return {
    good_share: all > 0 ? good / all : null,
    answers: all,
    outages: itemsOf(uptime?.outages)
      .filter(
        ([from = 0, to]) => Math.abs(from) < 1e11 && (!to || (to < 1e11 && to * 1000 > now - DAYS * DAY)),
      )
      .map(([from = 0, to]) => ({ from: stamp(from * 1000), to: to ? stamp(to * 1000) : null })),
    last_day: Array.from(
      { length: 24 },
      (_, index) => hours.get(Math.floor(now / HOUR) - 23 + index) ?? null,
    ),
  };
}

/** Rounds down, so that a service that has failed is never at 100%. */
export const shareText = ({ good_share: share, answers }: ServiceReport) =>
  share === null
    ? undefined
    : `${Math.floor(share * 10_000) / 100}% of ${count(answers, 'answer')} in ${DAYS} days`;
