// A repeat is a row of clauses, in any order. Each clause fills one slot, and every word must belong to a clause.

import { UserError } from '../errors.js';
import { quoted } from '../text.js';
import { withoutUndefined } from '../values.js';
import { checkZone } from '../zone.js';
import { LAST, WORKING_DAYS, type DayInMonth, type Repeat } from './rule.js';
import {
  MONTH,
  monthOf,
  numberOf,
  ORDINAL,
  PART_OF_DAY,
  readDate,
  readDay,
  readTime,
  readWeekdays,
  WEEKDAY,
  weekdayOf,
  Words,
  WORKING_DAY,
  type TypedDay,
} from './words.js';

type Interval = Pick<Repeat, 'unit' | 'every'>;
type Bound = TypedDay & { time?: number };

/** A repeat as it was typed. Its bounds still depend on the day on which it is set. */
export interface TypedRepeat {
  repeat: Repeat;
  starting?: Bound;
  until?: Bound;
  span?: Interval;
  count?: number;
}

interface Slots extends Omit<TypedRepeat, 'repeat'>, Omit<Repeat, 'unit' | 'every' | 'until'> {
  interval?: Interval;
  /** "Every other" before a weekday. */
  other?: true;
  except?: number[];
  date?: TypedDay;
  part?: string;
}

const HOW = 'Write it like "every monday 9am", "every 8 hours" or "the 1st of every month".';
const LEAST_MINUTES = 15;
const UNITS: [pattern: string, Interval['unit'], number][] = [
  ['min(?:ute)?s?', 'minute', 1],
  ['h|hrs?|hours?|hourly', 'minute', 60],
  ['d|days?|daily', 'day', 1],
  ['w|wks?|weeks?|weekly', 'week', 1],
  ['fortnights?|fortnightly', 'week', 2],
  ['mos?|mths?|months?|monthly', 'month', 1],
  ['quarters?|quarterly', 'month', 3],
  ['half[ -]yearly|semi-?annual(?:ly)?', 'month', 6],
  ['y|yrs?|years?|yearly|annual(?:ly)?', 'year', 1],
];
const UNIT = `(${UNITS.map(([pattern]) => pattern).join('|')})`;

function intervalOf(amount: number, word = ''): Interval {
  const [, unit = 'day', size = 1] =
    UNITS.find(([pattern]) => new RegExp(`^(?:${pattern})$`).test(word)) ?? [];
  return { unit, every: amount * size };
}

function readInterval(words: Words): Interval | undefined {
  if (words.take('half(?: an)?[ -]hour(?:ly)?')) return { unit: 'minute', every: 30 };
  if (words.take('hour and a half')) return { unit: 'minute', every: 90 };
  if (words.take('everyday')) return { unit: 'day', every: 1 };
  const [, other, nth, amount, , unit] =
    words.take(
      `(?:once (?:an?|per|every) |(other|alternate) |(?<=(?:every|each) )(?!first|1st)(${ORDINAL}) |(\\d+\\.5|#) ?)?${UNIT}`,
    ) ?? [];
  const typed = nth ?? amount;
  return unit ? intervalOf(other ? 2 : typed ? numberOf(typed) : 1, unit) : undefined;
}

/** Reads days such as "the 1st and 15th", "first and third monday" and "last working day". */
function readDays(words: Words): DayInMonth[] | undefined {
  const start = words.at;
  const parts = words.list(() => {
    if (words.take('(?:the )?end(?= of)|month[ -]end')) return [{ nth: LAST, of: 'day' }];
    if (words.take('(?:the )?(?:start|beginning)(?= of)')) return [{ nth: 1, of: 'day' }];
    const [, number] = words.take('(?:day|the) (\\d\\d?)(?! ?[ap]m)') ?? [];
    if (number) return [{ nth: Number(number), of: 'day' }];
    const [, nth, of] =
      words.take(
        `(?:the )?(${ORDINAL}|last)(?! (?:week|month|year|hour)\\b)(?: (${WEEKDAY}|${WORKING_DAY}|day))?`,
      ) ?? [];
    return nth ? [{ nth: nth === 'last' ? LAST : numberOf(nth), of }] : undefined;
  });
  // "Every third day" is an interval, unless a month is named.
  if (
    !parts ||
    (parts.length === 1 && /\w day$/i.test(words.since(start)) && !/month|quarter| of /i.test(words.text))
  ) {
    words.at = start;
    return undefined;
  }
  return parts.map(({ nth }, index) => {
    // "First and third monday" are both Mondays, but in "1st and last friday" the 1st may be a date.
    const word = parts.slice(index).find(({ of }) => of)?.of ?? 'day';
    const of =
      word === 'day' ? 'day' : new RegExp(`^${WEEKDAY}$`).test(word) ? weekdayOf(word) : 'working day';
    if (nth === 0 || nth > (of === 'day' ? 31 : of === 'working day' ? 20 : 4))
      throw new UserError(
        `${quoted(words.since(start))} is not in every month. ${of === 'day' ? HOW : 'Say "last".'}`,
      );
    return { nth, of };
  });
}

function readBound(words: Words, opening: string, part: string | undefined): Bound | undefined {
  const start = words.at;
  if (!words.take(opening)) return undefined;
  const day = readDay(words);
  // A time after the start is the time of every date, and so is left for its own clause.
  const time =
    day && opening.startsWith('(?:until') && /^ \d\d:\d\d/.test(words.text.slice(words.at))
      ? readTime(words, part)?.[0]
      : undefined;
  if (day) return { ...day, time };
  if (opening.startsWith('(?:start') && /^ (at |\d)/i.test(words.text.slice(words.at))) return {};
  throw new UserError(
    `${quoted(words.text.slice(start).trim())} names no day. Write one like "30 June" or "friday".`,
  );
}

const slot = <Key extends keyof Slots>(key: Key, value: Slots[Key]): Slots | undefined =>
  value === undefined ? undefined : { [key]: value };

const CLAUSES: ((words: Words, part: string | undefined) => Slots | undefined)[] = [
  (words) => {
    const start = words.at;
    const isZone = words.take(
      '(?:in |\\()?(?:utc|(?:africa|america|antarctica|arctic|asia|atlantic|australia|europe|indian|pacific|etc|us)(?:/[\\w+-]+)+)\\)?(?: time)?',
    );
    return (
      isZone && {
        zone: checkZone(
          words
            .since(start)
            .replace(/^in |[()]| time$/gi, '')
            .replace(/^utc$/i, 'UTC'),
        ),
      }
    );
  },
  (words) =>
    words.take("after (?:it is |it's |last |being |each )?(?:done|completion|completed)") && {
      afterDone: true,
    },
  (words) => (words.take(`from(?= ${WEEKDAY} (?:to|through) )`) ? {} : undefined),
  (words, part) =>
    slot(
      'starting',
      readBound(words, '(?:starting|starts?|beginning|from)(?: on| from| this(?= \\d))?(?! of)', part),
    ),
  (words, part) => slot('until', readBound(words, '(?:until|till?|through|thru|ending|ends)(?: on)?', part)),
  (words) => {
    const [, amount, , unit] = words.take(`for (?:the next )?(an?|#) ${UNIT}`) ?? [];
    return amount
      ? { span: intervalOf(numberOf(amount) || (amount.startsWith('a') ? 1 : 0), unit) }
      : undefined;
  },
  // Before an interval, as in "3 times daily", a count means so many in each day.
  (words) =>
    slot(
      'count',
      words
        .take('(?:for )?# ?(?:times|occurrences|x)(?= ?$|,| start| from| at)')
        ?.slice(1)
        .map((each) => numberOf(each ?? ''))[0],
    ),
  (words) =>
    slot(
      'except',
      words.take('(?:except|excluding|but not)(?: on| for)?') &&
        (words.list(() => readWeekdays(words)) ?? []),
    ),
  (words) => slot('date', readDate(words)),
  (words) => slot('days', readDays(words)),
  (words) => words.take(`(?:other|alternate)(?= ${WEEKDAY}| weekend)`) && { other: true },
  (words) =>
    slot(
      'weekdays',
      words.list(() => readWeekdays(words)),
    ),
  (words) => slot('interval', readInterval(words)),
  (words, part) =>
    slot(
      'times',
      words.list(() => readTime(words, part)),
    ),
  (words) =>
    slot(
      'month',
      words
        .take(`(?:in )?(${MONTH})`)
        ?.slice(1)
        .map((each) => monthOf(each ?? ''))[0],
    ),
  (words) => slot('part', words.take(`(?:in the )?${PART_OF_DAY}|(night)ly`)?.slice(1).find(Boolean)),
  (words) => words.take('every|each|on|of|the|repeats?|repeating|[,;.](?= |$)') && {},
];

const sorted = (numbers: number[] | undefined) => numbers && [...new Set(numbers)].sort((a, b) => a - b);

/** Gives the slots, and the words that filled each. */
function readClauses(text: string): { slots: Slots; said: Partial<Record<keyof Slots, string>> } {
  const words = new Words(text);
  const part = new RegExp(`\\b${PART_OF_DAY}`, 'i').exec(text)?.[1]?.toLowerCase();
  const [slots, said]: [Slots, Partial<Record<keyof Slots, string>>] = [{}, {}];
  while (words.at < text.length) {
    const start = words.at;
    let clause: Slots | undefined;
    for (const read of CLAUSES) if ((clause = read(words, part))) break;
    if (!clause)
      throw new UserError(
        `${quoted(/\S+/.exec(text.slice(start))?.[0])} in ${quoted(text)} is not understood. ${HOW}`,
      );
    for (const key of Object.keys(clause) as (keyof Slots)[]) {
      // In "every 3 months on the last day of the month", the second month only says whose day is meant.
      const isEcho =
        key === 'interval' &&
        /(?:of|in) the $/i.test(text.slice(0, start + 1)) &&
        clause.interval?.unit === slots.interval?.unit;
      if (isEcho) continue;
      if (said[key])
        throw new UserError(
          `${quoted(words.since(start))} does not go with ${quoted(said[key])}. Make one reminder for each.`,
        );
      said[key] = words.since(start);
      Object.assign(slots, clause);
    }
  }
  return { slots, said };
}

/** The interval that a phrase means without naming it, as "every monday" means a week. */
function impliedInterval(
  { weekdays, days, date, month, other, part }: Slots,
  text: string,
): Interval | undefined {
  if (date ?? month) return { unit: 'year', every: 1 };
  // "Every second monday" is one in two weeks to some, and one in a month to others.
  const isPlain =
    days?.every(({ nth, of }) => of === 'day' || nth === 1 || nth === LAST) || (days?.length ?? 0) > 1;
  if (days) return isPlain ? { unit: 'month', every: 1 } : undefined;
  if (weekdays) return { unit: 'week', every: other ? 2 : 1 };
  return part || /^(every|each) (\d|noon|mid)/i.test(text) ? { unit: 'day', every: 1 } : undefined;
}

export function parseTypedRepeat(typed: string): TypedRepeat {
  const text = typed
    .trim()
    .replace(/\s+/g, ' ')
    .replace(/ ?,(?=\S)/g, ', ');
  if (text.length > 200) throw new UserError(`${quoted(text)} is too long for a repeat. ${HOW}`);
  const { slots, said } = readClauses(text);
  const refuse = (key: keyof Slots, why: string): never => {
    throw new UserError(`${quoted(said[key] ?? text)} ${why}.`);
  };
  const { date, except, times, zone, afterDone, until, span, count: most } = slots;
  let { weekdays, days, month, starting } = slots;
  let { unit, every } =
    slots.interval ??
    impliedInterval(slots, text) ??
    refuse('days', 'does not say how often. Write "every other monday", or "second monday of every month"');
  const misfit = (key: keyof Slots) => refuse(key, `does not go with ${quoted(said.interval ?? text)}`);
  if (!Number.isInteger(every) || every < 1 || (unit !== 'minute' && every > 999))
    refuse('interval', 'is not a whole number from 1 to 999');
  if (unit === 'minute' && every < LEAST_MINUTES)
    refuse('interval', `is too often: the least is ${LEAST_MINUTES} minutes`);
  if (date && (days ?? month ?? weekdays)) misfit('date');
  if (date && unit === 'year' && !date.year)
    [days, month] = [[{ nth: date.day ?? 1, of: 'day' }], date.month];
  else if (date) starting = starting?.day ? misfit('date') : date;
  if (unit === 'day' && every === 1 && (weekdays ?? except))
    [unit, weekdays] = ['week', weekdays ?? [...WORKING_DAYS, 6, 7]];
  if (except)
    weekdays =
      except.length > 0 && weekdays?.some((day) => !except.includes(day))
        ? weekdays.filter((day) => !except.includes(day))
        : misfit('except');
  if (slots.other && (slots.interval || (weekdays?.length ?? 0) > 2)) misfit('other');
  if (weekdays && (unit !== 'week' || days)) misfit('weekdays');
  if (month && (unit !== 'year' || !days)) refuse('month', 'needs a day, and a repeat in years');
  if (days && unit !== 'month' && !month) misfit('days');
  if (days && /of (every|each|the) quarter/i.test(text) && !starting)
    refuse('interval', 'needs its first date, such as "starting 31 March"');
  if (slots.part && !times) refuse('part', 'names no exact time. Add one, such as 7pm');
  if (unit === 'minute' && (times?.length ?? 0) > 1) misfit('times');
  if (afterDone && (unit === 'minute' || (weekdays ?? days))) misfit('afterDone');
  if ([until, span, most].filter((each) => each !== undefined).length > 1)
    refuse(span ? 'span' : 'count', 'is a second end. Give one');
  if (most === 0 || span?.every === 0) refuse(span ? 'span' : 'count', 'leaves no date');
  if (afterDone && (span ?? most)) misfit(span ? 'span' : 'count');
  if (unit === 'minute' && times) starting = { ...starting, time: times[0] };
  const repeat = {
    unit,
    every,
    weekdays: sorted(weekdays),
    days,
    month,
    times: unit === 'minute' ? undefined : sorted(times),
    zone,
    afterDone,
  };
  return withoutUndefined({ repeat: withoutUndefined(repeat) as Repeat, starting, until, span, count: most });
}

const SIGNS_OF_A_REPEAT = [
  'every|everyday|each|alternate|once an?|twice|times|repeat\\w*|after (done|completion)|annual',
  '\\w*(hour|dai|week|night|month|quarter|year|annual)ly',
  '(mon|tues|wednes|thurs|fri|satur|sun)days|(?<!\\d |in \\w+ )(weekdays|workdays|weekends)',
  `${WEEKDAY}( ?[-,/&] ?| (to|through|thru|and) )${WEEKDAY}`,
  '(?<!end|start|beginning) of the month',
];

/** Whether a time that was typed for a reminder is meant as a repeat. */
export const isRepeat = (text: string) =>
  new RegExp(`\\b(${SIGNS_OF_A_REPEAT.join('|')})\\b`, 'i').test(text);
