import { MINUTE, tryDuration } from '../../core/duration.js';
import { type Instant, timeIfValid } from '../../core/time.js';
import { isObject } from '../../core/values.js';
import { textOr, type Watcher } from '../../core/watcher.js';
import type { Kind } from '../../kinds/kind.js';
import { kindOf } from '../../kinds/table.js';
import type { Settings } from '../../store/config.js';
import type { LooseEntry } from '../registry/entry.js';

/** What a watcher's options and kind mean for its life. */
export interface Rules {
  expiresAt: Instant | undefined;
  lateAt: Instant | undefined;
  /** How long a yes must hold, in milliseconds. */
  holdsFor: number;
  maxEvents: number;
  tellsRecovery: boolean;
  /** The usual time between two answers: the longer of the watcher's cadence and the sweeps'. */
  interval: number;
  /** The answer is a state that can turn back to no, rather than an arrival. */
  reportsState: boolean;
  /** What came before arming counts too, so the watcher must never forget what it has already reported. */
  looksBack: boolean;
  afterConfirm?: Kind['afterConfirm'];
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
  { sweep }: Settings,
): Subject {
  const kind = kindOf(entry);
  const config = isObject(entry.config) ? entry.config : {};
  return {
    entry,
    rules: {
      expiresAt: watcher ? watcher.expiresAt : timeIfValid(entry.expires_at),
      lateAt: watcher ? watcher.lateAt : timeIfValid(entry.late_at),
      holdsFor: (watcher ? watcher.holdsFor : tryDuration(textOr(entry.holds_for, ''))) ?? 0,
      maxEvents: Math.max(1, Number(entry.max_events ?? 1)),
      tellsRecovery: entry.tell_recovery === true,
      interval: Math.max(sweep.every, Number(entry.cadence_minutes) * MINUTE || 0),
      reportsState: Boolean(kind?.reportsState?.(config)),
      looksBack: Boolean(kind?.looksBack?.(config)),
      afterConfirm: kind?.afterConfirm,
    },
  };
}
