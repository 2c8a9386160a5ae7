import fc from 'fast-check';
import { DateTime } from 'luxon';
import { describe, expect, test } from 'vitest';
import { commandText, startsWithWords, withoutComment, wordsOf } from '../src/core/command-line.js';
import { parseDuration, tryDuration } from '../src/core/duration.js';
import { refusalOf, UserError } from '../src/core/errors.js';
import { renderEvents } from '../src/messages/events.js';
import { parseTime, timeIfValid } from '../src/core/time.js';
import { parseTypedTime } from '../src/core/typed-time.js';
import { parseQuery } from '../src/kinds/mail/query.js';
import { isParty } from '../src/services/mail/addresses.js';
import { formatJson, parseJson } from '../src/core/json.js';

const holds = (...args) => fc.assert(fc.property(...args), { seed: 7, numRuns: 300 });
const moment = fc.integer({ min: Date.UTC(1990, 0), max: Date.UTC(2099, 0) });
const zone = fc.constantFrom(
  'UTC',
  'Europe/Berlin',
  'Asia/Kolkata',
  'America/St_Johns',
  'Australia/Lord_Howe',
);
const anyText = fc.string({ unit: 'binary' });
const soupOf = (...pieces) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((parts) => parts.join(''));

describe('times', () => {
  test('every spelling with an offset reads as luxon wrote it', () => {
    holds(moment, zone, (at, name) => {
      const local = DateTime.fromMillis(at, { zone: name });
      expect(
        [local.toISO(), local.toSQL({ includeOffsetSpace: false })].map((text) => parseTime(text)),
      ).toEqual([at, at]);
      expect(parseTime(local.toRFC2822())).toBe(at - (at % 1000));
    });
  });

  test('a local time is read back in its zone, unless it happens twice', () => {
    holds(moment, zone, (at, name) => {
      const local = DateTime.fromMillis(at, { zone: name });
      const read = () => parseTime(local.toISO({ includeOffset: false }), { zone: name });
      if (local.getPossibleOffsets().length > 1) expect(read).toThrow('twice');
      else expect(read()).toBe(at);
    });
  });

  test('a date is accepted exactly when it is on the calendar', () => {
    holds(fc.integer({ min: 2024, max: 2028 }), fc.nat(14), fc.nat(99), (year, month, day) => {
      expect(timeIfValid(`${year}-${month}-${day}`) !== undefined).toBe(
        DateTime.utc(year, month, day).isValid,
      );
    });
  });

  test.each([
    '1030',
    '09:00',
    '2027',
    '2027-01',
    '2027-01-01T10:00+99:00',
    '2027-01-01T24:01',
    '2027-01-01 x',
    '1 Foo 2027',
    '',
  ])('%j is no time', (text) => {
    expect(timeIfValid(text)).toBeUndefined();
  });

  test('typed text gives whole seconds or a refusal, and never passes with a stray word in it', async () => {
    const reading = { now: Date.UTC(2027, 0, 6, 9), zone: 'Europe/Berlin' };
    const words = soupOf(
      'next ',
      'friday ',
      'tomorrow ',
      'at ',
      '5pm ',
      '9:00 ',
      'in ',
      '2 ',
      'weeks ',
      'march ',
      '3/4 ',
      'noon ',
    );
    const property = fc.asyncProperty(words, async (text) => {
      const result = await parseTypedTime(text, reading).catch((error) => error);
      expect(result instanceof UserError || result % 1000 === 0).toBe(true);
      await expect(parseTypedTime(`${text} fridy`, reading)).rejects.toBeInstanceOf(UserError);
    });
    await fc.assert(property, { seed: 7, numRuns: 300 });
  });
});

describe('durations', () => {
  const units = {
    s: 1000,
    m: 60_000,
    min: 60_000,
    h: 3_600_000,
    hours: 3_600_000,
    d: 86_400_000,
    weeks: 604_800_000,
  };

  test('parts add up', () => {
    const part = fc.tuple(
      fc.integer({ min: 1, max: 999 }),
      fc.constantFrom('', ' '),
      fc.constantFrom(...Object.keys(units)),
    );
    holds(fc.array(part, { minLength: 1, maxLength: 4 }), (parts) => {
      expect(parseDuration(parts.flat().join(''))).toBe(
        parts.reduce((sum, [amount, , unit]) => sum + amount * units[unit], 0),
      );
    });
  });

  test('no unit, an unclear unit, a sign or a remainder is refused', () => {
    holds(fc.nat(), (amount) => {
      for (const text of [
        `${amount}`,
        `${amount}M`,
        `${amount}mo`,
        `-${amount}m`,
        `1h${amount}`,
        `${amount}m!`,
      ])
        expect(tryDuration(text)).toBeUndefined();
    });
  });
});

describe('mail queries', () => {
  const label = fc.stringMatching(/^[a-w]{1,8}$/);
  const domain = label.map((name) => `${name}.example`);

  test('terms come back as they were put in, in any order and case', () => {
    holds(label, domain, label, label, fc.boolean(), (name, host, first, second, reversed) => {
      const terms = [
        `FROM:${name.toUpperCase()}@${host.toUpperCase()}`,
        `subject:"${first} ${second}"`,
        first,
        'has:attachment',
      ];
      const query = parseQuery((reversed ? terms.toReversed() : terms).join('  '));
      expect(query).toEqual({
        from: [`${name}@${host}`],
        to: [],
        subject: [`${first} ${second}`],
        words: [first],
        hasAttachment: true,
      });
    });
  });

  test('whatever is accepted pins a sender', () => {
    holds(soupOf('from:', 'a@b.example', ' ', '"', 'OR', 'subject:', '-', 'x', '('), (text) => {
      expect(refusalOf(() => parseQuery(text)) !== undefined || parseQuery(text).from.length > 0).toBe(true);
    });
  });

  test('nothing added to an address or a domain still matches it, except a subdomain', () => {
    holds(label, domain, label, (name, host, extra) => {
      const address = `${name}@${host}`;
      for (const fake of [extra + address, address + extra, `${name}@${extra}.${host}`])
        expect(isParty(fake, address)).toBe(false);
      for (const fake of [`${name}@${extra}${host}`, `${address}.${extra}`, `${host}@${extra}.test`])
        expect(isParty(fake, host)).toBe(false);
      expect(isParty(`${name}@${extra}.${host}`, host)).toBe(true);
    });
  });
});

describe('commands and the allowlist', () => {
  const word = fc.oneof(
    fc.stringMatching(/^[ -~]{1,8}$/),
    soupOf('a', ' ', "'", '"', '\\', '#', '|', '$(', 'é').filter(Boolean),
  );
  const words = fc.array(word, { minLength: 1, maxLength: 5 });

  test('a line that `allow` writes reads back as the same words', () => {
    holds(words, (prefix) => {
      expect(wordsOf(withoutComment(`${commandText(prefix)} # why`))).toEqual(prefix);
    });
  });

  test('a prefix admits what follows it as whole words, and nothing else', () => {
    holds(words, words, word, (prefix, rest, extra) => {
      expect(startsWithWords([...prefix, ...rest], prefix)).toBe(true);
      expect(startsWithWords([...prefix.slice(0, -1), prefix.at(-1) + extra, ...rest], prefix)).toBe(false);
      expect(startsWithWords(prefix.slice(0, -1), prefix)).toBe(false);
    });
  });

  test('an unquoted operator is always refused', () => {
    holds(words, fc.constantFrom('|', ';', '&&', '>', '||', '<'), words, (before, operator, after) => {
      expect(() => wordsOf(commandText(before) + operator + commandText(after))).toThrow(
        'never meet a shell',
      );
    });
  });
});

test('JSON comes back value for value', () => {
  holds(fc.jsonValue({ maxDepth: 5 }), fc.bigInt(), (value, big) => {
    const text = `[${JSON.stringify(value)},${big}]`;
    expect(formatJson(parseJson(text, 'it'), 0)).toBe(text);
  });
});

test('a message cut to any limit fits, is valid Unicode, and has no control characters', () => {
  holds(
    anyText,
    anyText,
    fc.integer({ min: 100, max: 300 }),
    fc.boolean(),
    (escalate, seen, limit, possible_repeat) => {
      const watchers = [
        {
          id: 'w',
          title: 'Title',
          escalate: escalate.repeat(20),
          seen: seen.repeat(20),
          outcome: null,
          data: {},
        },
      ];
      const text = renderEvents({ possible_repeat }, [{ type: 'triggered', watchers }]).within(
        (draft) => Buffer.byteLength(draft) <= limit,
      );
      expect([
        Buffer.byteLength(text) <= limit,
        text.isWellFormed(),
        text.startsWith('Title'),
        text.includes('may be a repeat'),
      ]).toEqual([true, true, true, possible_repeat]);
      expect(text.replace(/[\n\t]/g, '')).not.toMatch(/\p{Cc}/u);
    },
  );
});
