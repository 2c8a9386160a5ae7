// This part of `step` stores maybes and raises their events.
import { DAY } from '../../core/duration.js';
import { Problem } from '../../core/errors.js';
import { digest } from '../../core/ids.js';
import type { KeptMaybe, Life, Maybe } from '../../core/phase.js';
import type { Instant } from '../../core/time.js';
import type { Answer } from '../../kinds/kind.js';
import type { Transition } from './transition.js';

const MOST_KEPT = 50;
const MOST_TOLD_IN_A_DAY = 3;

const lastingOf = ({ yes, maybes }: Answer) =>
  yes ? undefined : maybes?.find(({ fix }) => fix !== undefined);

/**
 * Turns a doubt that every check has found for a day into a problem, since the watcher evidently cannot get a
 * clear answer.
 */
export function doubtAsProblem({ doubt }: Life, answer: Answer, at: Instant): Problem | undefined {
  const lasting = lastingOf(answer);
  if (!lasting?.fix || doubt?.key !== lasting.key || doubt.confirmed || at - doubt.since < DAY)
    return undefined;
  return new Problem('in_doubt', `${lasting.seen}; ${lasting.why}`, lasting.fix);
}

/** The maybes in an answer that are new to the watcher. A lasting doubt is new again each time it comes back. */
export function newMaybes({ maybes: kept = [], doubt }: Life, answer: Answer): Maybe[] {
  const isKept = (key: string) => kept.some((each) => each.key === key && !each.closed);
  const lasting = lastingOf(answer);
  return (answer.maybes ?? []).filter(
    ({ key }) => key !== doubt?.key && (key === lasting?.key || !isKept(key)),
  );
}

/** Tracks a lasting doubt from one answer to the next. */
export function withDoubt(life: Life, answer: Answer, at: Instant): Life {
  const key = lastingOf(answer)?.key;
  if (key === life.doubt?.key) return life;
  return { ...life, doubt: key === undefined ? undefined : { key, since: at } };
}

export function withMaybes(life: Life, fresh: readonly Maybe[], { entry, now }: Transition): Life {
  if (fresh.length === 0) return life;
  const idOf = ({ key }: Maybe) => `e-${digest(`${entry.id} ${key} ${now}`).padStart(10, '0')}`;
  const all = [
    ...(life.maybes ?? []),
    ...fresh.map((maybe): KeptMaybe => ({ ...maybe, id: idOf(maybe), at: now, untold: true })),
  ];
  const leftOut = (life.maybesLeftOut ?? 0) + all.slice(0, -MOST_KEPT).filter(({ untold }) => untold).length;
  return { ...life, maybes: all.slice(-MOST_KEPT), maybesLeftOut: leftOut || undefined };
}

function tell(
  life: Life,
  told: [KeptMaybe, ...KeptMaybe[]],
  leftOut: number,
  { now, emit }: Transition,
): Life {
  const maybes = (life.maybes ?? []).flatMap((maybe) => {
    if (!told.includes(maybe)) return [maybe];
    return maybe.closed ? [] : [{ ...maybe, untold: undefined, excerpt: undefined }];
  });
  return emit(
    { type: 'maybe', maybes: told, leftOut },
    {
      ...life,
      maybes: maybes.length > 0 ? maybes : undefined,
      maybesLeftOut: (life.maybesLeftOut ?? 0) - leftOut || undefined,
      maybesToldAt: [...(life.maybesToldAt ?? []), now].slice(-MOST_TOLD_IN_A_DAY),
    },
  );
}

/**
 * Raises each new maybe at once, up to three in a day. The rest go in one message when that day, or the
 * watcher, ends.
 */
export function tellMaybes(life: Life, transition: Transition): Life {
  const [first, ...others] = life.maybes?.filter(({ untold }) => untold) ?? [];
  if (!first) return life;
  const { now } = transition;
  // A time ahead of now means that the clock went back, and must not silence anything.
  const recent = life.maybesToldAt?.filter((at) => at <= now && now - at < DAY) ?? [];
  const isOver = life.phase.name === 'ended' || first.closed;
  if (!isOver && recent.length >= MOST_TOLD_IN_A_DAY) return life;
  if (isOver || first.at !== now) return tell(life, [first, ...others], life.maybesLeftOut ?? 0, transition);
  return tellMaybes(tell(life, [first], 0, transition), transition);
}
