import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { Problem } from '../../src/core/errors.js';
import { step } from '../../src/engine/lifecycle/step.js';
import { fingerprint } from '../../src/engine/registry/fingerprint.js';
import { DAY, HOUR, iso, MINUTE, ROOT } from '../support/home.js';

const NOW = Date.parse('2027-01-04T12:00:00Z');
const QUESTION = { kind: 'file_exists', config: { path: '/a' } };
const RULES = {
  expiresAt: NOW + DAY,
  holdsFor: 20 * MINUTE,
  maxEvents: 1,
  tellsRecovery: true,
  interval: 15 * MINUTE,
  reportsState: true,
};
const spell = { since: NOW - 30 * MINUTE, lastYesAt: NOW - 15 * MINUTE, held: 15 * MINUTE };
const maybes = [{ id: 'e-old', key: 'old', seen: 'something', why: 'it is unclear', at: NOW - 2 * HOUR }];

const LIVES = {
  waiting: { phase: { name: 'waiting' }, fired: 0, maybes },
  holding: { phase: { name: 'holding', ...spell }, fired: 0, maybes },
  true: { phase: { name: 'true', ...spell }, fired: 1 },
  triggered: { phase: { name: 'ended', why: 'triggered', resume: { name: 'waiting' } }, fired: 1 },
  expired: {
    phase: { name: 'ended', why: 'expired', resume: { name: 'holding', ...spell } },
    fired: 0,
    maybes,
  },
  cancelled: { phase: { name: 'ended', why: 'cancelled' }, fired: 0 },
};

const answered = (answer) => ({ type: 'answered', answer: { seen: 'seen', ...answer }, at: NOW });
const failed = { type: 'failed', problem: new Problem('timeout', 'no answer', 'Wait.'), at: NOW };
const doubt = answered({ yes: false, maybes: [{ key: 'new', seen: 'a lookalike', why: 'it is automatic' }] });
const edited = { type: 'edited', at: NOW };
const pastDeadline = { rules: { lateAt: NOW - MINUTE } };
const revision = { state: { v: 3, rev: 9, def: fingerprint(QUESTION), life: LIVES.cancelled } };

// Each row has the phase after the input, and the events after a "+", for each of LIVES in turn. "=" is the same phase.
// prettier-ignore
const ROWS = [
  ['a yes', answered({ yes: true }), {},                       'holding  true+triggered  =  =  =  ='],
  ['a yes that need not hold', answered({ yes: true }), { rules: { holdsFor: 0, tellsRecovery: false } },
                                                               'triggered+triggered  triggered+triggered  =  =  =  ='],
  ['an arrival', answered({ yes: true, fresh: true }), { rules: { maxEvents: 2 } },
                                                               'waiting+triggered  waiting+triggered  triggered+triggered  =  =  ='],
  ['a last yes', answered({ yes: true, ends: 'triggered' }), { rules: { maxEvents: 9 } },
                                                               'triggered+triggered  triggered+triggered  triggered+triggered  =  =  ='],
  ['a no', answered({ yes: false }), {},                       '=  waiting  triggered+recovered  =  =  ='],
  ['a no, with events left', answered({ yes: false }), { rules: { maxEvents: 2 } },
                                                               '=  waiting  waiting+recovered  =  =  ='],
  ['a no past the deadline', answered({ yes: false }), pastDeadline,
                                                               '=+late  waiting+late  triggered+recovered  =  =  ='],
  ['a reading that stopped short', answered({ yes: false, more: true }), pastDeadline,
                                                               '=  =  =  =  =  ='],
  ['a maybe', doubt, {},                                       '=+maybe  =+maybe  =+maybe  =  =  ='],
  ['a maybe past the deadline', doubt, pastDeadline,           '=+maybe+late  =+maybe+late  =+maybe+late  =  =  ='],
  ['a failed check', failed, {},                               '=  =  =  =  =  ='],
  ['a failed check past the deadline', failed, pastDeadline,   '=+late  =+late  =+late  =  =  ='],
  ['a first look', { type: 'first look', result: { yes: true }, notes: {} }, {},
                                                               'holding  =  =  =  =  ='],
  ['time', { type: 'time passed' }, {},                        '=  =  =  =  =  ='],
  ['the expiry', { type: 'time passed' }, { rules: { expiresAt: NOW } },
                                                               'expired+expired  expired+expired  expired+expired  =  =  ='],
  ['an expiry that is near', { type: 'expiry is near' }, {},   '=+expiring  =+expiring  =+expiring  =  =  ='],
  ['a graver stage', answered({ yes: true, stage: 'ended' }), { rules: { maxEvents: Infinity } },
                                                               'holding  true+triggered  =+triggered  =  =  ='],
  ['an edit', edited, {},                                      '=  =  =  =  =  ='],
  ['an edit that wants no recovery', edited, { rules: { tellsRecovery: false } },
                                                               '=  =  triggered  =  =  ='],
  ['a new question', edited, { entry: { config: { path: '/b' } } },
                                                               '=  waiting  waiting  =  =  ='],
  ['"active", written by hand', edited, { entry: { status: 'active' } },
                                                               '=  =  =  waiting  holding  waiting'],
  ['a renewal', { type: 'renewed', term: DAY }, {},            '=  =  =  waiting  holding  waiting'],
  ['a renewal with a new date', { type: 'renewed', term: DAY, anew: true }, {},
                                                               '=  waiting  waiting  waiting  waiting  waiting'],
  ['a trigger that was noise', { type: 'ignored' }, {},        '=  =  =  waiting  =  ='],
  ['a file that takes it over', { type: 'defined', origin: { file: 'shop' } }, {},
                                                               '=  =  =  =  =  ='],
  ["the page's own name", { type: 'named', named: { place: 'shop.example', name: 'Shop' } }, {},
                                                               '=  =  =  =  =  ='],
  ['an action that is undone', { type: 'restored', former: { ...QUESTION, status: 'active', _state: { life: LIVES.holding } } }, {},
                                                               'holding  holding  holding  holding  holding  holding'],
  ['a check by hand that succeeds', { type: 'mended' }, { entry: { last_error: 'it failed' } },
                                                               '=  =  =  =  =  ='],
  ['a cancel', { type: 'cancelled' }, {},                      'cancelled  cancelled  cancelled  =  =  ='],
  ['its unless', { type: 'unless happened' }, {},              'cancelled  cancelled  cancelled  cancelled  cancelled  ='],
  ['a confirmation', { type: 'confirmed', maybe: 'e-old' }, {},
                                                               'true+triggered  true+triggered  =  =  expired+triggered  ='],
  ['a confirmation of an arrival', { type: 'confirmed', maybe: 'e-old' }, { rules: { reportsState: false } },
                                                               'triggered+triggered  triggered+triggered  =  =  triggered+triggered  ='],
  ['a cancel that a stale copy lacks', { type: 'caught up', revision }, {},
                                                               'cancelled  cancelled  cancelled  cancelled  cancelled  ='],
];

function frozen(value) {
  if (typeof value === 'object') Object.values(value).forEach(frozen);
  return Object.freeze(value);
}

describe.each(ROWS)('%s', (_name, input, { rules, entry }, outcomes) => {
  const cells = Object.keys(LIVES).map((from, index) => [
    from,
    outcomes.split(/ +/)[index].replace('=', from),
  ]);
  test.each(cells)('takes %s to %s', (from, expected) => {
    const life = LIVES[from];
    const _state = { v: 3, def: fingerprint(QUESTION), life };
    const before = {
      id: 'w-1',
      ...QUESTION,
      status: life.phase.why ?? 'active',
      expires_at: iso(NOW + DAY),
      _state,
      ...entry,
    };
    const after = step({ entry: frozen(before), rules: { ...RULES, ...rules } }, input, NOW);
    const { name, why } = after.entry._state.life.phase;
    expect([why ?? name, ...after.events.map(({ type }) => type)].join('+')).toBe(expected);
    expect(after.entry.status).toBe(why ?? 'active');
  });
});

test('the table has every input that step takes', () => {
  const source = fs.readFileSync(path.join(ROOT, 'src/engine/lifecycle/step.ts'), 'utf8');
  const inputs = Array.from(source.matchAll(/^ {2}\| \{\s+type: '([^']+)'/gm), ([, type]) => type);
  expect(new Set(ROWS.map(([, { type }]) => type))).toEqual(new Set(inputs));
});

test('an ongoing watcher fires for each later stage, such as the next certificate that is near its end', () => {
  let entry = { ...QUESTION, status: 'active' };
  const rules = { ...RULES, holdsFor: 0, maxEvents: Infinity };
  const fired = ['01-20 near', '01-20 near', '01-20 past', '02-14 near', '01-20 past', '02-14 past'].map(
    (stage) => {
      const stepped = step({ entry, rules }, answered({ yes: true, stage }), NOW);
      entry = stepped.entry;
      return stepped.events.length;
    },
  );
  expect(fired).toEqual([1, 0, 1, 1, 0, 1]);
});
