// This part of `step` handles the result of a check.

import { DAY, HOUR, MINUTE } from '../../core/duration.js';
import { Problem } from '../../core/errors.js';
import {
  ended,
  lifeOf,
  openMaybes,
  WAITING,
  withMaybesClosed,
  type ActivePhase,
  type KeptMaybe,
  type Life,
  type Phase,
  type Spell,
} from '../../core/phase.js';
import { JITTER, pendingDeadline } from '../../core/schedule.js';
import { timeIfValid, type Instant } from '../../core/time.js';
import type { Answer } from '../../kinds/kind.js';
import type { LooseEntry } from '../registry/entry.js';
import { newMaybes, tellMaybes, withDoubt, withMaybes } from './maybes.js';
import { asAsked } from './quiet.js';
import type { Rules } from './rules.js';
import { withTally } from './tally.js';
import type { Happening, Transition } from './transition.js';

/**
 * How far a spell may fall short of `holdsFor`. Cron does not start sweeps exactly their interval apart, and a
 * missing second must not cost a whole sweep.
 */
const MOST_SLACK = 30_000;
/** How long a late notice waits while the check still has unread input, which may hold the answer. */
const CATCHING_UP = HOUR;

/** The spell after a yes at `at`. Nothing was checked during a long gap, so such a gap counts as one interval. */
export function spellAt(phase: Phase, at: Instant, { interval }: Rules): Spell {
  if (phase.name !== 'holding' && phase.name !== 'true') return { since: at, lastYesAt: at, held: 0 };
  const gap = Math.max(0, at - phase.lastYesAt);
  return {
    since: Math.min(phase.since, at),
    lastYesAt: at,
    held: phase.held + (gap > interval + JITTER ? interval : gap),
  };
}

export const hasHeld = ({ held }: Spell, { holdsFor }: Rules) =>
  held >= holdsFor - Math.min(MOST_SLACK, holdsFor / 20);

export const isSpent = ({ fired }: Life, { maxEvents }: Rules) => fired >= maxEvents;

/** Ends a watcher that has fired as often as it may, unless it has a recovery still to tell. */
export function retired(life: Life, rules: Rules): Life {
  const { name } = life.phase;
  const goesOn = name === 'ended' || !isSpent(life, rules) || (name === 'true' && rules.tellsRecovery);
  return goesOn ? life : ended(life, 'triggered');
}

function afterTrigger(life: Life, phase: ActivePhase, rules: Rules): Life {
  const deadline = rules.lateAt === undefined ? undefined : { at: rules.lateAt, was: 'met' as const };
  return retired({ ...withMaybesClosed(life), phase, fired: life.fired + 1, deadline }, rules);
}

function onYes(before: Life, answer: Answer, at: Instant, { rules, emit }: Transition): Life {
  const { phase } = before;
  const hasBegunAgain = 'lastYesAt' in phase && (answer.trueSince ?? 0) > phase.lastYesAt + JITTER;
  const life = hasBegunAgain && !isSpent(before, rules) ? { ...before, phase: WAITING } : before;
  const spell = spellAt(life.phase, at, rules);
  const isState = !answer.fresh && !answer.ends;
  const told = life.phase.name === 'true' ? life.phase : undefined;
  const isLaterStage =
    rules.maxEvents > 1 && !isSpent(life, rules) && (answer.stage ?? '') > (told?.stage ?? '');
  const stage = isLaterStage ? answer.stage : told?.stage;
  const lasting: ActivePhase = { name: 'true', ...spell, ...(stage && { stage }) };
  if (isState && told && !isLaterStage) return { ...life, phase: lasting };
  if (isState && !told && !hasHeld(spell, rules)) return { ...life, phase: { name: 'holding', ...spell } };
  const repeatsState = isState && !told && rules.maxEvents > 1;
  const recent = (life.firedAt ?? []).filter((time) => Math.abs(at - time) < DAY);
  const counted = repeatsState ? { ...life, firedAt: [...recent, at].slice(-2) } : life;
  const fired = afterTrigger(counted, isState ? lasting : WAITING, rules);
  const held = isState && rules.holdsFor > 0 ? spell.held : undefined;
  const flapping = (repeatsState && recent.length >= 2) || undefined;
  return emit(
    { type: 'triggered', answer, held, flapping, alongside: newMaybes(life, answer) },
    answer.ends ? ended(fired, answer.ends) : fired,
  );
}

function onNo(before: Life, answer: Answer, at: Instant, { rules, emit }: Transition): Life {
  const { phase, maybes } = before;
  const hasCurrent = rules.reportsState && maybes?.some(({ passed }) => !passed);
  const life: Life = hasCurrent
    ? { ...before, maybes: maybes?.map((each) => ({ ...each, passed: true })) }
    : before;
  if (phase.name === 'waiting') return life;
  const waiting = retired({ ...life, phase: WAITING }, rules);
  return phase.name === 'true' && rules.tellsRecovery
    ? emit({ type: 'recovered', answer, spell: spellAt(phase, at, rules) }, waiting)
    : waiting;
}

/** How long an entry's deadline gives, if it was set at `givenAt`. */
export function patienceFrom(entry: LooseEntry, givenAt: Instant): number | undefined {
  const lateAt = timeIfValid(entry.late_at);
  return lateAt && Math.max(MINUTE, lateAt - Math.max(givenAt, timeIfValid(entry.starts_at) ?? 0));
}

/** How long the deadline gave that the user set. */
export const patienceOf = (entry: LooseEntry): number =>
  lifeOf(entry).patience ??
  patienceFrom(entry, timeIfValid(entry.armed_at ?? entry.created_at) ?? 0) ??
  MINUTE;

/** Raises the late notice, once, after a check that began past the deadline. */
export function tellIfLate(life: Life, result: Answer | Problem, at: Instant, transition: Transition): Life {
  const { entry, rules, emit } = transition;
  const lateAt = pendingDeadline(life, rules.lateAt);
  if (lateAt === undefined || lateAt > at || life.phase.name === 'ended') return life;
  const behindFor = at - (entry._state?.behindSince ?? at);
  if (!(result instanceof Problem) && result.more && behindFor < CATCHING_UP) return life;
  return emit(
    { type: 'late', lateAt, result },
    { ...life, patience: patienceOf(entry), deadline: { at: lateAt, was: 'missed' } },
  );
}

export function answered(former: Life, found: Answer, at: Instant, transition: Transition): Life {
  const { life: before, answer } = asAsked(former, found, at, transition.rules);
  // Neither a maybe nor a partial reading is a no, so neither ends a spell.
  const isUnknown = answer.more || Boolean(answer.maybes?.length);
  const judged = answer.yes
    ? onYes(before, answer, at, transition)
    : isUnknown
      ? withMaybes(before, newMaybes(before, answer), transition)
      : onNo(before, answer, at, transition);
  const tallied = isUnknown && !answer.yes ? judged : withTally(judged, answer, at, transition);
  return tellIfLate(tellMaybes(withDoubt(tallied, found, at), transition), answer, at, transition);
}

/** Applies a watcher's first look, which never fires. A yes that must hold for some time starts its spell here. */
export function lookedFirst(before: Life, found: Answer, { rules, now }: Transition): Life {
  const { life, answer } = asAsked(before, { ...found, blindUntil: undefined }, now, rules);
  return answer.yes && rules.holdsFor > 0 && life.phase.name === 'waiting'
    ? { ...life, phase: { name: 'holding', ...spellAt(life.phase, now, rules) } }
    : life;
}

/** Makes a maybe the trigger. A watcher that has expired since, and could have fired again, stays expired. */
export function confirmed(life: Life, id: string, { rules, now, emit }: Transition): Life {
  const maybe: KeptMaybe | undefined = openMaybes(life).find((each) => each.id === id);
  if (!maybe) return life;
  const { key, seen, data, url } = maybe;
  const lasts = life.doubt?.key === key;
  const current = life.phase.name === 'ended' ? (life.phase.resume ?? WAITING) : life.phase;
  const phase: ActivePhase =
    rules.reportsState && !maybe.passed ? { name: 'true', ...spellAt(current, now, rules) } : current;
  const fired = afterTrigger(
    {
      ...life,
      maybes: life.maybes?.filter((each) => each !== maybe),
      doubt: lasts ? { key, since: now, confirmed: true } : life.doubt,
    },
    phase,
    rules,
  );
  const happening: Happening = { type: 'triggered', answer: { yes: true, seen, data, url }, confirms: id };
  return emit(
    happening,
    life.phase.name === 'ended' && fired.phase.name !== 'ended' ? ended(fired, 'expired') : fired,
  );
}
