// This file defines a watcher's lifecycle. It alone writes an entry's status, state and next check, and it does no I/O.

import { Problem } from '../../core/errors.js';
import {
  ended,
  endOf,
  hasEnded,
  lifeOf,
  NEW_LIFE,
  openMaybes,
  storedLife,
  WAITING,
  withMaybesClosed,
  type Life,
} from '../../core/phase.js';
import { pendingDeadline } from '../../core/schedule.js';
import { preciseStamp, stamp, timeIfValid, wholeSeconds, type Instant } from '../../core/time.js';
import { isObject } from '../../core/values.js';
import { FORMAT, type Named, type Origin, type StoredEntry } from '../../core/watcher.js';
import type { Answer } from '../../kinds/kind.js';
import type { Revision } from '../../store/journal-records.js';
import { stateOf, type LooseEntry } from '../registry/entry.js';
import { asksAnother, fingerprint } from '../registry/fingerprint.js';
import {
  answered,
  confirmed,
  isSpent,
  lookedFirst,
  patienceFrom,
  patienceOf,
  retired,
  tellIfLate,
} from './answers.js';
import {
  ownState,
  withAnswer,
  withMemory,
  withNearMiss,
  withNextCheck,
  withoutProblem,
  withProblem,
  withSeen,
  withState,
  withUptime,
  type Notes,
} from './bookkeeping.js';
import { withNewExpiry } from './expiring.js';
import { tellMaybes } from './maybes.js';
import type { Subject } from './rules.js';
import type { Happening, Transition } from './transition.js';

export type Input =
  /** `at` is when the check began. Without `notes` the check is only tried out, and is not recorded. */
  | { type: 'answered'; answer: Answer; at: Instant; notes?: Notes }
  | { type: 'failed'; problem: Problem; at: Instant; notes?: Notes }
  /** A look that nobody asked for only takes a baseline, and does not count as a check. */
  | { type: 'first look'; result: Answer | Problem; notes: Notes; isAsked: boolean }
  | { type: 'time passed' }
  | { type: 'expiry is near' }
  /** A check that was only tried out has succeeded. */
  | { type: 'mended' }
  /** The entry already has the changes. `at` is when they were made, and `term` is set by a new expiry. */
  | {
      type: 'edited';
      at: Instant;
      setsDeadline?: boolean;
      term?: number;
      isDue?: boolean;
      keepsCursor?: boolean;
    }
  | { type: 'renewed'; term: number; anew?: boolean; patience?: number }
  | { type: 'cancelled' }
  /** A file of definitions holds the watcher from now on, or none does. */
  | { type: 'defined'; origin: Origin | undefined }
  /** The watched thing's own name is known, and is to stand in the default title. */
  | { type: 'named'; named: Named }
  /** The user took an action back. `former` is the entry as it was before that action. */
  | { type: 'restored'; former: LooseEntry }
  /** The user said that a trigger was noise. */
  | { type: 'ignored' }
  | { type: 'confirmed'; maybe: string }
  /**
   * The watcher's `unless` has happened. An ended watcher gets this input only when its last message was
   * withdrawn for that reason.
   */
  | { type: 'unless happened' }
  /** The entry is a copy from before this revision in the journal. */
  | { type: 'caught up'; revision: Revision };

export interface Stepped {
  /** The next entry, which is the same object as the given entry if nothing has changed. */
  entry: LooseEntry;
  /** Each event carries the entry as of that event, so that the journal can store the events one line at a time. */
  events: (Happening & { entry: LooseEntry })[];
}

export function step(subject: Subject, input: Input, now: Instant): Stepped {
  const { rules } = subject;
  const entry = withFindings(subject, input, now);
  const events: Stepped['events'] = [];
  const emit: Transition['emit'] = (happening, life) => {
    events.push({ ...happening, entry: withLife({ entry, rules }, life) });
    return life;
  };
  return { entry: nextEntry(input, { entry, rules, now, emit }), events };
}

/** A new entry is active, unless it was given a status. For an `attended` entry, a waiter stands in for the channels. */
export function asNew<T extends LooseEntry>(
  entry: T,
  { dueAt, attended }: { dueAt?: string; attended?: boolean } = {},
): T & Pick<StoredEntry, 'status'> {
  const made = { ...entry, ...(dueAt && { next_check_at: dueAt }), status: entry.status ?? 'active' };
  return attended ? withState(made, { attended }) : made;
}

/** Records what an input has found, before the life moves on. */
function withFindings(subject: Subject, input: Input, now: Instant): LooseEntry {
  const { entry, rules } = subject;
  if (input.type === 'confirmed') return withConfirmedMemory(subject, input.maybe);
  if (input.type === 'answered' && input.notes)
    return withNextCheck(
      withAnswer(
        rules.isService ? withUptime(entry, input.answer, input.at) : entry,
        input.answer,
        input.notes,
        input.at,
        now,
      ),
      input.answer,
      input.at,
      rules.sweepEvery,
    );
  if (input.type === 'failed' && input.notes)
    return withNextCheck(withProblem(entry, input.problem), input.problem, input.at, rules.sweepEvery);
  if (input.type !== 'first look') return entry;
  const { result, notes, isAsked } = input;
  // A failure here is shown in the user's terminal, and does not count towards a notice.
  if (result instanceof Problem) return isAsked ? withProblem(entry, result, 0) : entry;
  const seen = withSeen(entry, result, notes, now);
  // A yes, a maybe and a one-time report are not remembered, so that the first sweep finds them again.
  if (result.yes) return seen;
  const isNews = Boolean(result.reportOnce?.length) || Boolean(result.maybes?.length);
  const noted = withNearMiss(isNews ? seen : withMemory(seen, result, notes), notes);
  return isAsked ? { ...noted, last_checked_at: stamp(now) } : noted;
}

function nextEntry(input: Input, transition: Transition): LooseEntry {
  const { entry } = transition;
  const life = lifeOf(entry);
  const isActive = life.phase.name !== 'ended';
  const living = (next: Life) => (next === life ? entry : withLife(transition, next));
  switch (input.type) {
    case 'answered':
      if (!isActive) return entry;
      return chased(input.answer, transition) ?? living(answered(life, input.answer, input.at, transition));
    case 'failed':
      return living(tellIfLate(life, input.problem, input.at, transition));
    case 'first look':
      return input.result instanceof Problem ? entry : living(lookedFirst(life, input.result, transition));
    case 'time passed':
      return living(tellMaybes(isActive ? expiredIfDue(life, transition) : life, transition));
    case 'expiry is near':
      return isActive ? living(announced(life, transition)) : entry;
    case 'confirmed':
      return asksAnother(entry) ? entry : living(confirmed(life, input.maybe, transition));
    case 'mended':
      return isActive && entry.last_error ? dueAndCleared(entry) : entry;
    case 'cancelled':
      return isActive ? living(ended(life, 'cancelled')) : entry;
    case 'unless happened':
      return endOf(life) === 'cancelled'
        ? entry
        : living(ended({ ...life, fired: isActive ? life.fired : 0 }, 'cancelled'));
    case 'edited':
      return edited(input, input.isDue ? { ...transition, entry: due(entry) } : transition);
    case 'renewed':
      return renewed(input, transition);
    case 'defined':
      return withState(entry, { origin: input.origin });
    case 'named':
      return withState(
        { ...entry, title: entry.title?.replace(input.named.place, () => input.named.name) },
        { named: input.named },
      );
    case 'restored':
      return restored(input.former, transition);
    case 'ignored':
      return ignored(transition);
    case 'caught up':
      return caughtUp(input.revision, transition);
  }
}

/** A chaser that was sent after the late notice gives a new deadline, though none past the expiry. */
function chased({ chasedAt, yes, maybes }: Answer, { entry, rules }: Transition): LooseEntry | undefined {
  const life = lifeOf(entry);
  if (!chasedAt || yes || maybes?.length || life.deadline?.was !== 'missed') return undefined;
  const lateAt = wholeSeconds(chasedAt + patienceOf(entry));
  const { late_at: _missed, ...rest } = entry;
  const next = lateAt < (rules.expiresAt ?? 0) ? { ...rest, late_at: stamp(lateAt) } : rest;
  return withLife({ entry: next, rules }, { ...life, deadline: undefined });
}

function withConfirmedMemory({ entry, rules }: Subject, id: string): LooseEntry {
  const state = stateOf(entry);
  const maybe = openMaybes(lifeOf(entry)).find((each) => each.id === id);
  if (!maybe || !rules.afterConfirm || state?.memory === undefined) return entry;
  return { ...entry, _state: { ...state, memory: rules.afterConfirm(state.memory, maybe.key) } };
}

/** Takes an action back. The watcher has its former memory, so what came meanwhile is news. What it has read since is kept. */
function restored(former: LooseEntry, { entry }: Transition): LooseEntry {
  const { readings, uptime, changes } = ownState(entry);
  return withState(former, { readings, uptime, changes });
}

/** Takes a trigger back: the trigger no longer counts, and a watcher that the trigger retired goes on. */
function ignored({ entry, rules, now }: Transition): LooseEntry {
  const life = lifeOf(entry);
  const fired = Math.max(0, life.fired - 1);
  const deadline = fired === 0 && life.deadline?.was === 'met' ? undefined : life.deadline;
  if (endOf(life) !== 'triggered') return withLife({ entry, rules }, { ...life, fired, deadline });
  const resumed = { ...life, fired, deadline, phase: WAITING, renewedAt: now };
  return withLife({ entry: dueAndCleared(entry), rules }, resumed);
}

function expiredIfDue(life: Life, { rules: { expiresAt, lateAt }, now, emit }: Transition): Life {
  if (expiresAt === undefined || expiresAt > now) return life;
  const deadline = pendingDeadline(life, lateAt) ?? Infinity;
  const missedAt = deadline <= expiresAt ? deadline : undefined;
  return emit({ type: 'expired', expiresAt, missedAt }, ended(life, 'expired'));
}

function announced(life: Life, { rules: { expiresAt }, emit }: Transition): Life {
  if (expiresAt === undefined) return life;
  return emit({ type: 'expiring', expiresAt }, { ...life, expiry: { at: expiresAt, was: 'announced' } });
}

/** The part of a kind's memory that outlasts a new arming. */
const lastingOf = (memory: unknown) =>
  isObject(memory) && memory.lasting ? { lasting: memory.lasting } : undefined;

function withLife({ entry, rules }: Subject, life: Life): LooseEntry {
  const { phase } = life;
  const state = { ...ownState(entry), life };
  if (phase.name === 'ended' && !phase.resume && !rules.looksBack) state.memory = lastingOf(state.memory);
  return { ...entry, status: endOf(life) ?? 'active', _state: state };
}

const due = ({ next_check_at: _next, ...entry }: LooseEntry): LooseEntry => entry;

/** Makes an entry due at once, and clears its last failure. */
function dueAndCleared(entry: LooseEntry): LooseEntry {
  return withoutProblem(due(stateOf(entry) ? withState(entry, { notBefore: undefined }) : entry));
}

/** Starts a watcher's life again. A deadline that is still ahead must be met again. */
function restarted(life: Life, now: Instant): Life {
  const { deadline, maybes, maybesLeftOut, maybesToldAt, term, expiry, patience } = withMaybesClosed(life);
  const passed = deadline && deadline.at <= now ? deadline : undefined;
  return { ...NEW_LIFE, deadline: passed, maybes, maybesLeftOut, maybesToldAt, term, expiry, patience };
}

const OUTLASTS_ARMING = [
  'rev',
  'edited',
  'named',
  'added',
  'attended',
  'origin',
  'readings',
  'uptime',
  'changes',
] as const;

/** Clears all that an entry has seen, so that only what happens after `at` counts. */
function armedAnew(entry: LooseEntry, at: Instant, { keepsMemory = false } = {}): LooseEntry {
  const { last_checked_at: _checked, last_near_miss: _miss, ...rest } = dueAndCleared(entry);
  const state = stateOf(entry);
  const kept = {
    ...Object.fromEntries(OUTLASTS_ARMING.map((key) => [key, state?.[key]])),
    memory: keepsMemory ? state?.memory : lastingOf(state?.memory),
  };
  return { ...rest, armed_at: preciseStamp(at), _state: { v: FORMAT, def: fingerprint(entry), ...kept } };
}

/** Arming anew forgets when a deadline was given, so its length is stored before that. */
const keptPatience = (entry: LooseEntry) => (entry.late_at === undefined ? undefined : patienceOf(entry));

function edited(input: Input & { type: 'edited' }, { entry, rules, now }: Transition): LooseEntry {
  const former = lifeOf(entry);
  const keepsDeadline = !input.setsDeadline && former.deadline?.at === rules.lateAt;
  const life = {
    ...(input.term === undefined ? former : withNewExpiry(former, rules.expiresAt, now)),
    deadline: keepsDeadline ? former.deadline : undefined,
    term: input.term ?? former.term,
    patience: input.setsDeadline ? patienceFrom(entry, input.at) : keptPatience(entry),
  };
  const isNewQuestion = asksAnother(entry);
  if (life.phase.name === 'ended') {
    // The stored fingerprint stays, so that a renewal can tell that the memory belongs to another question.
    return withLife({ entry, rules }, isNewQuestion ? withMaybesClosed(life) : life);
  }
  const formerEnd = endOf(storedLife(entry));
  if (isNewQuestion || (formerEnd && formerEnd !== 'expired')) {
    // An outage that was told goes on under the new question, so that its end is told and stops its reminders.
    const isOutage =
      life.phase.name === 'true' && rules.isService && rules.tellsRecovery && !isSpent(life, rules);
    const next = { ...restarted(life, now), ...(isOutage && { phase: life.phase }) };
    const keepsMemory = input.keepsCursor && !formerEnd;
    return withLife({ entry: armedAnew(entry, input.at, { keepsMemory }), rules }, next);
  }
  return withLife({ entry: formerEnd ? dueAndCleared(entry) : entry, rules }, retired(life, rules));
}

/**
 * Renews a watcher, which carries on from where it was if that is known. A watcher that had used up its events
 * may fire as often again.
 */
function renewed(
  { term, anew, patience }: Input & { type: 'renewed' },
  { entry, rules, now }: Transition,
): LooseEntry {
  const former = withNewExpiry(lifeOf(entry), rules.expiresAt, now);
  // A renewal may remove `late_at`. A deadline that outlived its key would look like an edit by hand.
  const life = {
    ...former,
    term,
    patience: patience ?? keptPatience(entry),
    deadline: former.deadline?.at === rules.lateAt ? former.deadline : undefined,
  };
  const { phase } = life;
  const isNewQuestion = asksAnother(entry);
  if (anew || isNewQuestion || (phase.name === 'ended' && !phase.resume)) {
    const keepsMemory = rules.looksBack && !isNewQuestion;
    return withLife({ entry: armedAnew(entry, now, { keepsMemory }), rules }, restarted(life, now));
  }
  const fired = isSpent(life, rules) ? 0 : life.fired;
  if (phase.name !== 'ended') return withLife({ entry, rules }, { ...life, fired });
  const resumed =
    phase.why === 'triggered' ? restarted(life, now) : { ...life, fired, phase: phase.resume ?? WAITING };
  return withLife({ entry: dueAndCleared(entry), rules }, { ...resumed, quiet: life.quiet, renewedAt: now });
}

/**
 * Brings a stale entry up to the journal's revision. An entry is stale after a crash between writing the
 * journal and the registry, or when a backup or an editor's buffer was saved over the registry. The journalled
 * history stands, and so do the user's changes to the copy, for which an `edited` step follows.
 */
function caughtUp(revision: Revision, { entry, now }: Transition): LooseEntry {
  const own = stateOf(entry);
  const end = endOf(storedLife({ _state: revision.state }));
  const [ownExpiry = 0, journalledExpiry = 0] = [entry.expires_at, revision.expires_at].map(timeIfValid);
  const wasEndedByHand = hasEnded(entry) && entry.status !== endOf(storedLife(entry));
  const wasReopenedByHand =
    end === 'triggered'
      ? fingerprint(entry) !== (own?.def ?? revision.state.def)
      : end === 'expired' && ownExpiry > Math.max(journalledExpiry, now);
  return dueAndCleared({
    // The entry's own failure holds the time of the last answer, and is about to be replaced with the state.
    ...dueAndCleared(entry),
    status: wasEndedByHand ? entry.status : wasReopenedByHand ? 'active' : (end ?? 'active'),
    ...(journalledExpiry > ownExpiry && { expires_at: revision.expires_at }),
    ...(revision.armed_at && { armed_at: revision.armed_at }),
    _state: { ...structuredClone(revision.state), readings: own?.readings, uptime: own?.uptime },
  });
}
