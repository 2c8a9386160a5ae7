import { DAY } from '../../core/duration.js';
import { count } from '../../core/text.js';
import { type Instant, stamp } from '../../core/time.js';
import { commandFor, type Home } from '../../home/home.js';
import type { Answer, Context } from '../kind.js';

export type EndingContext = Pick<
  Context,
  'home' | 'now' | 'signal' | 'expiresAt' | 'arming' | 'repeats' | 'shared' | 'timeout'
>;

export function ledgerLine(home: Home, title: string, due: string, leadDays: number): string {
  return commandFor(home, 'ledger', 'add', title, '--due', due, '--lead', `${Math.ceil(leadDays)}d`);
}

/** Whether `what` ends within the lead. Days are those of UTC, as registries and authorities give them. */
export function answerToEnd(
  what: string,
  end: Instant,
  leadDays: number,
  context: EndingContext,
): Answer<never> {
  const { now, home } = context;
  const day = stamp(end).slice(0, 10);
  const due = end - leadDays * DAY;
  const when = end <= now ? `ended ${day}` : `ends ${day}, in ${count(Math.floor((end - now) / DAY), 'day')}`;
  const warning =
    context.arming && !context.repeats && due >= context.expiresAt
      ? `The watcher expires before that end is near. Renew it then, or use the ledger: ${ledgerLine(home, `Renew ${what}`, day, leadDays)}`
      : undefined;
  const stage = due <= now ? `${day} ${end <= now ? 'past' : 'near'}` : undefined;
  return { yes: due <= now, stage, seen: `${what} ${when}`, data: { ends_at: stamp(end) }, warning };
}
