// This file defines a watcher's lifecycle. It is the only code that writes an entry's `status`, and it does no I/O.
import type { Problem } from '../../core/errors.js';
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
import { type Instant, preciseStamp, timeIfValid } from '../../core/time.js';
import { FORMAT, type StoredEntry } from '../../core/watcher.js';
import type { Answer } from '../../kinds/kind.js';
import type { Revision } from '../../store/journal-records.js';
import { type LooseEntry, stateOf } from '../registry/entry.js';
import { asksAnother, fingerprint } from '../registry/fingerprint.js';
import { answered, confirmed, isSpent, lookedFirst, retired, tellIfLate } from './answers.js';
import { withNewExpiry } from './expiring.js';
import { clearProblem } from './last-known.js';
import { tellMaybes } from './maybes.js';
import type { Subject } from './rules.js';
import type { Happening, Transition } from './transition.js';

export type Input =
  /** `at` is when the check began. */
  | { type: 'answered'; answer: Answer; at: Instant }
  | { type: 'failed'; problem: Problem; at: Instant }
  | { type: 'first look'; answer: Answer }
  | { type: 'time passed' }
  | { type: 'expiry is near' }
  /** The entry already has the changes. `at` is when they were made, and `term` is set by a new expiry. */
  | { type: 'edited'; at: Instant; setsDeadline?: boolean; term?: number }
  | { type: 'renewed'; term: number; anew?: boolean }
  | { type: 'cancelled' }
  /** The user took a cancel back. `former` is the entry as it was before that cancel. */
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
  const entry = input.type === 'confirmed' ? withConfirmedMemory(subject, input.maybe) : subject.entry;
  const events: Stepped['events'] = [];
  const emit: Transition['emit'] = (happening, life) => {
    events.push({ ...happening, entry: withLife({ entry, rules }, life) });
    return life;
  };
  const transition = { entry, rules, now, emit };
  if (input.type === 'edited') return { entry: edited(input, transition), events };
  if (input.type === 'renewed') return { entry: renewed(input, transition), events };
  if (input.type === 'restored') return { entry: restored(input.former, transition), events };
  if (input.type === 'ignored') return { entry: ignored(transition), events };
  if (input.type === 'caught up') return { entry: caughtUp(input.revision, transition), events };
  const before = lifeOf(entry);
  const life = nextLife(before, input, transition);
  return { entry: life === before ? entry : withLife(transition, life), events };
}

/** A new entry is active, unless it was given a status. */
export function asNew<T extends LooseEntry>(entry: T): T & Pick<StoredEntry, 'status'> {
  return { ...entry, status: entry.status ?? 'active' };
}

function nextLife(
  life: Life,
  input: Exclude<Input, { type: 'edited' | 'renewed' | 'restored' | 'ignored' | 'caught up' }>,
  transition: Transition,
): Life {
  const isActive = life.phase.name !== 'ended';
  switch (input.type) {
    case 'answered':
      return isActive ? answered(life, input.answer, input.at, transition) : life;
    case 'failed':
      return tellIfLate(life, input.problem, input.at, transition);
    case 'first look':
      return lookedFirst(life, input.answer, transition);
    case 'time passed':
      return tellMaybes(isActive ? expiredIfDue(life, transition) : life, transition);
    case 'expiry is near':
      return isActive ? announced(life, transition) : life;
    case 'confirmed':
      return asksAnother(transition.entry) ? life : confirmed(life, input.maybe, transition);
    case 'cancelled':
      return isActive ? ended(life, 'cancelled') : life;
    case 'unless happened':
      return endOf(life) === 'cancelled'
        ? life
        : ended({ ...life, fired: isActive ? life.fired : 0 }, 'cancelled');
  }
}

function withConfirmedMemory({ entry, rules }: Subject, id: string): LooseEntry {
  const state = stateOf(entry);
  const maybe = openMaybes(lifeOf(entry)).find((each) => each.id === id);
  if (!maybe || !rules.afterConfirm || state?.memory === undefined) return entry;
  return { ...entry, _state: { ...state, memory: rules.afterConfirm(state.memory, maybe.key) } };
}

/** Takes a cancel back. The watcher has its memory again, so what came meanwhile is news. */
function restored(former: LooseEntry, { entry, rules }: Transition): LooseEntry {
  const state = stateOf(entry);
  if (!state || endOf(lifeOf(entry)) !== 'cancelled' || hasEnded(former)) return entry;
  const { def = fingerprint(former), memory } = stateOf(former) ?? {};
  return withLife({ entry: { ...entry, _state: { ...state, def, memory } }, rules }, lifeOf(former));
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

function withLife({ entry, rules }: Subject, life: Life): LooseEntry {
  const { phase } = life;
  const state = { v: FORMAT, def: fingerprint(entry), ...stateOf(entry), life };
  if (phase.name === 'ended' && !phase.resume && !rules.looksBack) delete state.memory;
  return { ...entry, status: endOf(life) ?? 'active', _state: state };
}

/** Makes an entry due at once, and clears its last failure. */
function dueAndCleared({ next_check_at: _next, ...entry }: LooseEntry): LooseEntry {
  const state = stateOf(entry);
  const due = state ? { ...entry, _state: { ...state, notBefore: undefined } } : entry;
  clearProblem(due);
  return due;
}

/** Starts a watcher's life again. A deadline that is still ahead must be met again. */
function restarted(life: Life, now: Instant): Life {
  const { deadline, maybes, maybesLeftOut, maybesToldAt, term, expiry } = withMaybesClosed(life);
  const passed = deadline && deadline.at <= now ? deadline : undefined;
  return { ...NEW_LIFE, deadline: passed, maybes, maybesLeftOut, maybesToldAt, term, expiry };
}

/** Clears all that an entry has seen, so that only what happens after `at` counts. */
function armedAnew(entry: LooseEntry, at: Instant, { keepsMemory = false } = {}): LooseEntry {
  const { last_checked_at: _checked, last_near_miss: _miss, ...rest } = dueAndCleared(entry);
  const { rev, edited: editedIn, added, attended, origin, readings, changes, memory } = stateOf(entry) ?? {};
  const kept = {
    rev,
    edited: editedIn,
    added,
    attended,
    origin,
    readings,
    changes,
    ...(keepsMemory && { memory }),
  };
  return { ...rest, armed_at: preciseStamp(at), _state: { v: FORMAT, def: fingerprint(entry), ...kept } };
}

function edited(input: Input & { type: 'edited' }, { entry, rules, now }: Transition): LooseEntry {
  const former = lifeOf(entry);
  const keepsDeadline = !input.setsDeadline && former.deadline?.at === rules.lateAt;
  const life = {
    ...(input.term === undefined ? former : withNewExpiry(former, rules.expiresAt, now)),
    deadline: keepsDeadline ? former.deadline : undefined,
    term: input.term ?? former.term,
  };
  const isNewQuestion = asksAnother(entry);
  if (life.phase.name === 'ended') {
    // The stored fingerprint stays, so that a renewal can tell that the memory belongs to another question.
    return withLife({ entry, rules }, isNewQuestion ? withMaybesClosed(life) : life);
  }
  const formerEnd = endOf(storedLife(entry));
  if (isNewQuestion || (formerEnd && formerEnd !== 'expired'))
    return withLife({ entry: armedAnew(entry, input.at), rules }, restarted(life, now));
  return withLife({ entry: formerEnd ? dueAndCleared(entry) : entry, rules }, retired(life, rules));
}

/**
 * Renews a watcher, which carries on from where it was if that is known. A watcher that had used up its events
 * may fire as often again.
 */
function renewed({ term, anew }: Input & { type: 'renewed' }, { entry, rules, now }: Transition): LooseEntry {
  const life = { ...withNewExpiry(lifeOf(entry), rules.expiresAt, now), term };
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
    _state: { ...structuredClone(revision.state), readings: own?.readings },
  });
}
