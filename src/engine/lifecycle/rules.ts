import { MINUTE, tryDuration } from '../../core/duration.js';
import { expectationOf, type Expectation } from '../../core/expectation.js';
import { timeIfValid, type Instant } from '../../core/time.js';
import { mostEvents, textOr, type Watcher } from '../../core/watcher.js';
import type { Settings } from '../../home/config.js';
import type { Kind } from '../../kinds/kind.js';
import { factsOf, kindOf } from '../../kinds/table.js';
import type { LooseEntry } from '../registry/entry.js';

/** What a watcher's options and kind mean for its life. */
export interface Rules {
  expiresAt: Instant | undefined;
  lateAt: Instant | undefined;
  /** How long a yes must hold, in milliseconds. */
  holdsFor: number;
  /** The limit is `Infinity` for an ongoing watcher. */
  maxEvents: number;
  tellsRecovery: boolean;
  /** The usual time between two answers: the longer of the watcher's cadence and the sweeps'. */
  interval: number;
  sweepEvery: number;
  /** The answer is a state that can turn back to no, rather than an arrival. */
  reportsState: boolean;
  isService?: boolean;
  /** What came before arming counts too, so the watcher must never forget what it has already reported. */
  looksBack: boolean;
  afterConfirm?: Kind['afterConfirm'];
  /**
   * For `expect_every`: how long nothing may come, and the earliest time from which that counts. A change is
   * known only against a baseline, so for a change the time counts from the first answer.
   */
  expects:
    (Expectation & { from: Instant; needsBaseline: boolean; checkedAt: Instant | undefined }) | undefined;
}

/** An entry with its rules, which is all that `step` is given of a watcher. */
export interface Subject {
  entry: Readonly<LooseEntry>;
  rules: Rules;
}

/**
 * Pairs an entry with its rules. An invalid or ended entry has no `watcher`, so its rules are read from the raw
 * entry as far as possible.
 */
export function subjectOf(
  { entry, watcher }: { entry: LooseEntry; watcher?: Watcher },
  { sweep, timezone }: Settings,
): Subject {
  const kind = kindOf(entry);
  const facts = watcher?.facts ?? factsOf(entry);
  const from = Math.max(watcher?.armedAt ?? 0, watcher?.startsAt ?? 0);
  const expected = expectationOf(entry, from, timezone);
  return {
    entry,
    rules: {
      expiresAt: watcher ? watcher.expiresAt : timeIfValid(entry.expires_at),
      lateAt: watcher ? watcher.lateAt : timeIfValid(entry.late_at),
      holdsFor: (watcher ? watcher.holdsFor : tryDuration(textOr(entry.holds_for, ''))) ?? 0,
      maxEvents: mostEvents(entry),
      tellsRecovery: entry.tell_recovery === true,
      sweepEvery: sweep.every,
      interval: Math.max(sweep.every, Number(entry.cadence_minutes) * MINUTE || 0),
      reportsState: Boolean(expected ?? facts.reportsState),
      isService: facts.isService,
      looksBack: Boolean(facts.looksBack),
      afterConfirm: kind?.afterConfirm,
      expects: expected && {
        ...expected,
        from,
        needsBaseline: !facts.reportsArrivals,
        checkedAt: watcher?.lastCheckedAt,
      },
    },
  };
}
