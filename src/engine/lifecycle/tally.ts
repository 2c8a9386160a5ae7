// This part of `step` notices a state that never lasts as long as `holds_for` asks, and yet is there most of the time.

import { formatDuration } from '../../core/duration.js';
import type { Life } from '../../core/phase.js';
import type { Instant } from '../../core/time.js';
import type { Answer } from '../../kinds/kind.js';
import { withMaybes } from './maybes.js';
import type { Transition } from './transition.js';

const LEAST_ANSWERS = 6;
/** The answers are counted in this many periods, so that what is stored has a fixed size. */
const PERIODS = 12;

type Counts = NonNullable<Life['tally']>['counts'];
const sumOf = (counts: Counts, key: 'yes' | 'all') => counts.reduce((sum, each) => sum + each[key], 0);

/** Counts an answer, and makes one maybe for as long as most of the recent answers are yes. */
export function withTally(life: Life, answer: Answer, at: Instant, transition: Transition): Life {
  const { holdsFor } = transition.rules;
  const isCounted = holdsFor > 0 && (life.phase.name === 'holding' || life.phase.name === 'waiting');
  if (!isCounted || (!answer.yes && !life.tally)) return life.tally ? { ...life, tally: undefined } : life;
  const window = 3 * holdsFor;
  const counts = (life.tally?.counts ?? []).filter((each) => each.at <= at);
  const open = at - (counts.at(-1)?.at ?? -Infinity) < window / PERIODS ? counts.pop() : undefined;
  counts.push({ at: open?.at ?? at, yes: (open?.yes ?? 0) + Number(answer.yes), all: (open?.all ?? 0) + 1 });
  const isEnough = (some: Counts) =>
    at - (some[0]?.at ?? at) >= window && sumOf(some, 'all') >= LEAST_ANSWERS;
  while (isEnough(counts.slice(1))) counts.shift();
  const [yes, all] = [sumOf(counts, 'yes'), sumOf(counts, 'all')];
  if (yes === 0) return { ...life, tally: undefined };
  // A share that wobbles around a half is still the same episode, so the episode ends only well below that.
  const wasTold = life.tally?.isTold && yes / all > 1 / 4 ? true : undefined;
  if (wasTold || !answer.yes || !isEnough(counts) || yes / all <= 1 / 2)
    return { ...life, tally: { counts, isTold: wasTold } };
  const maybe = {
    key: `unsteady ${at}`,
    seen: `it was so in ${yes} of the last ${all} checks`,
    why: `it keeps coming and going, and has never lasted ${formatDuration(holdsFor)}`,
  };
  return withMaybes({ ...life, tally: { counts, isTold: true } }, [maybe], transition);
}
