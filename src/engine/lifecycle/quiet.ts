// This part of `step` turns a check for arrivals into the state that `expect_every` asks about.

import type { Life } from '../../core/phase.js';
import { JITTER } from '../../core/schedule.js';
import { stamp, type Instant } from '../../core/time.js';
import type { Answer } from '../../kinds/kind.js';
import { doubtfulArrival, quietSeen } from '../../messages/quiet.js';
import type { Rules } from './rules.js';

/** Makes one maybe of a time in which something may have come unseen. */
function inDoubt(life: Life, answer: Answer): { life: Life; answer: Answer } {
  const { blindUntil, seen } = answer;
  if (!blindUntil || blindUntil === life.blindUntil) return { life, answer };
  const why = 'nothing was read for longer than the server keeps what comes';
  return {
    life: { ...life, blindUntil },
    answer: { ...answer, maybes: [{ key: `blind ${blindUntil}`, seen, why }] },
  };
}

/**
 * Gives the answer to the watcher's own question, and the life that remembers the last arrival. The answer is
 * the check's own, unless the watcher has `expect_every`. An answer with `more` is neither a yes nor a no.
 */
export function asAsked(
  life: Life,
  found: Answer,
  at: Instant,
  { expects, interval }: Rules,
): { life: Life; answer: Answer } {
  if (!expects) return found.yes ? { life, answer: found } : inDoubt(life, found);
  if (found.ends) return { life, answer: found };
  const { maybes = [], change: _change, ...plain } = found;
  // A time ahead of now means that the clock went back, and must not silence anything.
  const known = Math.min(at, life.quiet?.since ?? (expects.needsBaseline ? at : 0));
  // What the check at a date finds came before that date, and must not count for the next.
  const guess = expects.isByDate ? Math.max(expects.checkedAt ?? at, at - interval - JITTER) : at;
  const arrivedAt = found.yes ? Math.min(at, found.arrivedAt ?? guess) : 0;
  const since = Math.max(known, expects.from, arrivedAt);
  const failures = (life.quiet?.failures ?? 0) + Number(found.failure === 'lasts');
  // A failure is a state until a success comes. Each further failure, and a silence after one, is a later stage.
  const stage = String(failures).padStart(9, '0');
  if (found.failure === 'passed') return { life: { ...life, quiet: { since } }, answer: found };
  if (found.failure)
    return { life: { ...life, quiet: { since, failures } }, answer: { ...found, fresh: false, stage } };
  const yes = at >= expects.dueAfter(since);
  // What came long ago, and was found only now, ends no silence.
  if (found.yes && (found.more || !yes))
    return {
      life: { ...life, quiet: { since } },
      answer: { ...plain, yes: false, more: false, outcome: undefined },
    };
  // A lookalike is no arrival, and is named in the trigger. A lasting doubt, such as a captcha, hides what came.
  const lookalike = maybes.findLast(({ fix }) => fix === undefined);
  const doubtful = lookalike ? doubtfulArrival(lookalike) : life.quiet?.doubtful;
  const isUnknown = Boolean(found.more) || maybes.some(({ fix }) => fix !== undefined);
  const isSame = life.quiet?.since === since && life.quiet.doubtful === doubtful;
  const next =
    isSame || (isUnknown && !life.quiet && !doubtful)
      ? life
      : { ...life, quiet: { ...life.quiet, since, doubtful } };
  if (isUnknown) return { life: next, answer: { ...plain, more: true } };
  const seen = quietSeen(Math.max(0, at - since), expects.words, found.seen, doubtful);
  const answer = { ...plain, yes, fresh: false, seen, data: { quiet_since: stamp(since) } };
  if (failures > 0)
    return {
      life: next,
      answer: yes
        ? { ...answer, stage: `${stage} silent` }
        : { ...plain, yes: true, outcome: 'failed', stage },
    };
  const { blindUntil = 0 } = found;
  const isBlind =
    yes && blindUntil > since && at < expects.dueAfter(blindUntil) && life.phase.name !== 'true';
  return isBlind ? inDoubt(next, { ...answer, yes: false }) : { life: next, answer };
}
