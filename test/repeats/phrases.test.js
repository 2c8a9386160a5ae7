import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UserError } from '../../src/core/errors.js';
import { occurrences } from '../../src/core/occurrences.js';
import { parseRepeat } from '../../src/core/repeat/dates.js';
import { isRepeat, parseTypedRepeat } from '../../src/core/repeat/grammar.js';
import { sayRepeat } from '../../src/core/repeat/rule.js';
import { parseTimeToTell } from '../../src/core/typed-time.js';
import { datesFor, NOW, reminderFor, rules } from './dates.js';

/** A model wrote these phrases and their dates, without sight of the grammar. Null means that a phrase must be refused. */
const BLIND = JSON.parse(fs.readFileSync(new URL('typed-blind.json', import.meta.url), 'utf8'));
const BEYOND_THE_GRAMMAR = {
  'every 2 hours from 9am to 5pm on weekdays': '"to"',
  'every Apr 15 and Oct 15': '"and"',
  'every working day at half past eight in the morning': '"at"',
};

test.each(BLIND)('%s', async (phrase, dates) => {
  const asTyped = async () =>
    isRepeat(phrase) ? datesFor(phrase) : parseTimeToTell(phrase, { now: NOW, zone: 'Europe/Berlin' });
  const outcome = await asTyped().catch((error) => error);
  const isRefused = dates === null || phrase in BEYOND_THE_GRAMMAR;
  expect(outcome).toEqual(isRefused ? expect.any(UserError) : dates);
  expect(outcome.message ?? '').toContain(BEYOND_THE_GRAMMAR[phrase] ?? '');
});

const UNDERSTOOD = [
  ['every 4 hours', 'every 4 hours', '02-10 16:00, 02-10 20:00, 02-11 00:00'],
  ['every 8 hours starting 8pm', 'every 8 hours', '02-10 20:00, 02-11 04:00, 02-11 12:00'],
  ['hourly', 'every hour', '02-10 13:00, 02-10 14:00, 02-10 15:00'],
  ['every half hour', 'every 30 minutes', '02-10 12:30, 02-10 13:00, 02-10 13:30'],
  ['every 90 min', 'every 90 minutes', '02-10 13:30, 02-10 15:00, 02-10 16:30'],
  ['every 8 hours 2 times', 'every 8 hours until 2027-02-11 04:00', '02-10 20:00, 02-11 04:00'],
  ['every 12h starting 27 March 20:00', 'every 12 hours', '03-27 20:00, 03-28 09:00, 03-28 21:00'],
  [
    'every day 8:00 for 10 days',
    'every day at 08:00 until 2027-02-20 08:00',
    '02-11 08:00, 02-12 08:00, 02-13 08:00',
  ],
  ['daily', 'every day at 09:00', '02-11 09:00, 02-12 09:00, 02-13 09:00'],
  ['9pm daily', 'every day at 21:00', '02-10 21:00, 02-11 21:00, 02-12 21:00'],
  ['everyday at noon', 'every day at 12:00', '02-11 12:00, 02-12 12:00, 02-13 12:00'],
  ['every evening at 8', 'every day at 20:00', '02-10 20:00, 02-11 20:00, 02-12 20:00'],
  ['every day at midnight', 'every day at midnight', '02-11 00:00, 02-12 00:00, 02-13 00:00'],
  ['every day at 02:30 starting 27 March', 'every day at 02:30', '03-27 02:30, 03-28 03:30, 03-29 02:30'],
  ['every third day', 'every 3 days at 09:00', '02-13 09:00, 02-16 09:00, 02-19 09:00'],
  ['every other day', 'every 2 days at 09:00', '02-12 09:00, 02-14 09:00, 02-16 09:00'],
  ['every weekday at 8am', 'every weekday at 08:00', '02-11 08:00, 02-12 08:00, 02-15 08:00'],
  ['weekends', 'every Saturday and Sunday at 09:00', '02-13 09:00, 02-14 09:00, 02-20 09:00'],
  [
    'every monday and thursday 7pm',
    'every Monday and Thursday at 19:00',
    '02-11 19:00, 02-15 19:00, 02-18 19:00',
  ],
  ['every sunday midnight', 'every Sunday at midnight', '02-15 00:00, 02-22 00:00, 03-01 00:00'],
  ['fri-sun 10:00', 'every Friday, Saturday and Sunday at 10:00', '02-12 10:00, 02-13 10:00, 02-14 10:00'],
  [
    'weekdays except thursday',
    'every Monday, Tuesday, Wednesday and Friday at 09:00',
    '02-12 09:00, 02-15 09:00, 02-16 09:00',
  ],
  ['every other week', 'every 2 weeks on Wednesday at 09:00', '02-24 09:00, 03-10 09:00, 03-24 09:00'],
  ['every other monday', 'every 2 weeks on Monday at 09:00', '02-15 09:00, 03-01 09:00, 03-15 09:00'],
  [
    'every 2 weeks starting friday',
    'every 2 weeks on Friday at 09:00',
    '02-12 09:00, 02-26 09:00, 03-12 09:00',
  ],
  ['once a week on tuesday', 'every Tuesday at 09:00', '02-16 09:00, 02-23 09:00, 03-02 09:00'],
  ['every monday 2 times', 'every Monday at 09:00 until 2027-02-22 09:00', '02-15 09:00, 02-22 09:00'],
  ['every monday until 22 February', 'every Monday at 09:00 until 2027-02-22', '02-15 09:00, 02-22 09:00'],
  [
    'every friday until the end of the month',
    'every Friday at 09:00 until 2027-02-28',
    '02-12 09:00, 02-19 09:00, 02-26 09:00',
  ],
  [
    'every monday 9am America/New_York starting 8 March',
    'every Monday at 09:00 America/New_York',
    '03-08 15:00, 03-15 14:00, 03-22 14:00',
  ],
  [
    'the 1st and 15th of every month',
    'every month on the 1st and 15th at 09:00',
    '02-15 09:00, 03-01 09:00, 03-15 09:00',
  ],
  [
    'last day of every month',
    'every month on the last day at 09:00',
    '02-28 09:00, 03-31 09:00, 04-30 09:00',
  ],
  ['every 31st', 'every month on the 31st at 09:00', '02-28 09:00, 03-31 09:00, 04-30 09:00'],
  ['end of every month 5pm', 'every month on the last day at 17:00', '02-28 17:00, 03-31 17:00, 04-30 17:00'],
  [
    'first monday of every month',
    'every month on the first Monday at 09:00',
    '03-01 09:00, 04-05 09:00, 05-03 09:00',
  ],
  [
    'last friday of every month',
    'every month on the last Friday at 09:00',
    '02-26 09:00, 03-26 09:00, 04-30 09:00',
  ],
  [
    'last working day of the month',
    'every month on the last working day at 09:00',
    '02-26 09:00, 03-31 09:00, 04-30 09:00',
  ],
  [
    'first and third tuesday of each month',
    'every month on the first Tuesday and third Tuesday at 09:00',
    '02-16 09:00, 03-02 09:00, 03-16 09:00',
  ],
  ['every 3 months', 'every 3 months on the 10th at 09:00', '05-10 09:00, 08-10 09:00, 11-10 09:00'],
  ['monthly starting 31 March', 'every month on the 31st at 09:00', '03-31 09:00, 04-30 09:00, 05-31 09:00'],
  ['quarterly on the 1st', 'every 3 months on the 1st at 09:00', '03-01 09:00, 06-01 09:00, 09-01 09:00'],
  ['annual', 'every year on the 10th of February at 09:00', '02-10 09:00, 02-10 09:00, 02-10 09:00'],
  [
    'every 29 February',
    'every year on the 29th of February at 09:00',
    '02-28 09:00, 02-29 09:00, 02-28 09:00',
  ],
  [
    'every last sunday in october',
    'every year on the last Sunday of October at 09:00',
    '10-31 09:00, 10-29 09:00, 10-28 09:00',
  ],
];

test.each(UNDERSTOOD)('%s is %s', (phrase, words, dates) => {
  expect(reminderFor(phrase).repeat_every).toBe(words);
  expect(
    datesFor(phrase, 3)
      .map((date) => date.slice(5))
      .join(', '),
  ).toBe(dates);
});

test.each([
  ['every monday 9am and thursday 7pm', '"and"'],
  ['every monday 9am, thursday 7pm', '"thursday" does not go with "monday"'],
  ['every second monday', '"second monday" does not say how often'],
  ['3 times daily', '"3"'],
  ['every morning', '"morning" names no exact time'],
  ['every morning at 8pm', '"at 8pm" is not in the morning'],
  ['every 2 days on monday', '"monday" does not go with "2 days"'],
  ['every hour on weekdays', '"weekdays" does not go with "hour"'],
  ['first day of every week', '"first day" does not go with "week"'],
  ['last day of every quarter', '"quarter" needs its first date'],
  ['fifth friday of every month', '"fifth friday" is not in every month'],
  ['every day at 9', '"at 9" could be morning or evening'],
  ['every day 6:30', '"6:30" could be morning or evening'],
  ['every day until June', '"until June" names no day'],
  ['every day for 3 days until friday', '"for 3 days" is a second end'],
  ['every week starting monday 2 March', 'is a Tuesday'],
  ['every 1.5 days', '"1.5 days" is not a whole number'],
  ['every day 9am EST', '"EST"'],
  ['every 3m', '"3m"'],
  ['3 months after done', '"after done" is for a loop'],
])('%s is refused', (phrase, words) => expect(() => datesFor(phrase)).toThrow(words));

test('a rule, as it is said back, is the same rule', () =>
  fc.assert(
    fc.property(rules, (rule) => {
      expect(parseRepeat(sayRepeat(rule))).toEqual(rule);
    }),
    { seed: 1, numRuns: 1000 },
  ));

test('an unknown word anywhere in a phrase is refused', () => {
  const phrases = [
    ...UNDERSTOOD,
    ...BLIND.filter(([phrase, dates]) => dates && !(phrase in BEYOND_THE_GRAMMAR)),
  ];
  const unknown = fc.constantFrom('not', 'maybe', 'twice', 'soon', 'or', 'before', 'mondya', 'x9');
  fc.assert(
    fc.property(fc.constantFrom(...phrases), unknown, fc.nat(), ([phrase], word, at) => {
      const words = phrase.split(' ');
      expect(() => parseTypedRepeat(words.toSpliced(at % (words.length + 1), 0, word).join(' '))).toThrow(
        UserError,
      );
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test.each([
  ['monthly', ['2027-02-28T22:59:59', '2027-03-31T21:59:59']],
  ['2 weeks', ['2027-02-14T22:59:59', '2027-02-28T22:59:59']],
  ['every 3mo', ['2027-04-30T21:59:59', '2027-07-31T21:59:59']],
  ['1y', ['2028-01-31T22:59:59', '2029-01-31T22:59:59']],
  ['Fortnightly', ['2027-02-14T22:59:59', '2027-02-28T22:59:59']],
])('a stored repeat of %s keeps its dates', (repeat, expected) => {
  const [, second, third] = occurrences(
    { due: '2027-01-31T22:59:59Z', repeat_every: repeat },
    'Europe/Berlin',
  );
  expect([second, third].map((date) => new Date(date).toISOString().slice(0, 19))).toEqual(expected);
});
