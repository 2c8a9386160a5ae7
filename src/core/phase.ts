// Where a watcher is in its life. Only `step`, in engine/lifecycle, moves a watcher on.
import { stamp, type Instant } from './time.js';
import { isObject, type JsonObject } from './values.js';

export type End = 'triggered' | 'expired' | 'cancelled';

/** A run of answers that were all yes. */
export interface Spell {
  since: Instant;
  lastYesAt: Instant;
  /** How many milliseconds of the spell were observed. Of a long gap between two answers, only one interval counts. */
  held: number;
}

export type ActivePhase =
  | { name: 'waiting' }
  /** The answer is yes, but has not been so for as long as `holds_for` asks. */
  | ({ name: 'holding' } & Spell)
  /** The watcher has fired on a state, and no answer since has been no. */
  | ({ name: 'true' } & Spell);

/** A renewal carries on in the phase `resume`. With no such phase, the watcher is armed anew. */
export type Phase = ActivePhase | { name: 'ended'; why: End; resume?: ActivePhase };

/** Something that a check found, and that may be the awaited thing. */
export interface Maybe {
  /** Names the mail or the doubt. A watcher tells of each key once. */
  key: string;
  seen: string;
  /** The reason for the doubt, as a clause. */
  why: string;
  data?: JsonObject;
  url?: string;
  excerpt?: string;
  /** Set for a doubt that each check finds again: what to do if the doubt lasts a day, and so becomes a problem. */
  fix?: string;
}

export interface KeptMaybe extends Maybe {
  /** The id of the event that tells of this maybe. */
  id: string;
  at: Instant;
  /** No event has told of it yet. */
  untold?: true;
  /** A check has said no since, so a state that this may have been is over. */
  passed?: true;
  /** It can no longer be confirmed, and is kept only until it has been told. */
  closed?: true;
}

/** Something that may have been the awaited thing. `confirm` takes its id. */
export interface MaybeReport {
  id: string;
  at: string;
  seen: string;
  why: string;
}

export interface Life {
  phase: Phase;
  /** The triggers that count towards `max_events`. */
  fired: number;
  /** What became of a `late_at`. Any other `late_at` is still ahead of the watcher. */
  deadline?: { at: Instant; was: 'met' | 'missed' };
  /** Those that nobody has confirmed, oldest first. */
  maybes?: KeptMaybe[];
  /** How many untold maybes there was no room to keep. */
  maybesLeftOut?: number;
  /** The times of the latest messages of type `maybe`. */
  maybesToldAt?: Instant[];
  /** The doubt that every answer has had since then. */
  doubt?: { key: string; since: Instant; confirmed?: true };
  /** How many milliseconds the last renewal or new expiry gave the watcher. */
  term?: number;
  /** When the watcher was last renewed after it had ended. */
  renewedAt?: Instant;
}

export const WAITING: ActivePhase = { name: 'waiting' };
export const NEW_LIFE: Life = { phase: WAITING, fired: 0 };

/** As much of an entry as its life is read from. The entry may be invalid. */
interface Living {
  status?: unknown;
  _state?: { life?: Life };
}

const isEnd = (status: unknown): status is End =>
  status === 'triggered' || status === 'expired' || status === 'cancelled';

export const hasEnded = ({ status }: Living) => isEnd(status);

export const endOf = ({ phase }: Life) => (phase.name === 'ended' ? phase.why : undefined);

/** The life as we last wrote it, whatever somebody has since made of `status` by hand. */
export function storedLife({ _state: state }: Living): Life {
  const life = state?.life;
  return isObject(life?.phase) && typeof life.fired === 'number' ? life : NEW_LIFE;
}

/** The life in agreement with `status`, which may have been set by hand. */
export function lifeOf(entry: Living): Life {
  const life = storedLife(entry);
  const { status } = entry;
  if (isEnd(status)) return status === endOf(life) ? life : ended(life, status);
  return life.phase.name === 'ended' ? { ...life, phase: life.phase.resume ?? WAITING } : life;
}

export function ended(life: Life, why: End): Life {
  const active = life.phase.name === 'ended' ? life.phase.resume : life.phase;
  if (why === 'expired') return { ...life, phase: { name: 'ended', why, resume: active } };
  const resume = why === 'triggered' ? WAITING : undefined;
  return { ...withMaybesClosed(life), phase: { name: 'ended', why, resume } };
}

/** After a trigger, a cancel or a new question, no earlier maybe can be confirmed. */
export function withMaybesClosed(life: Life): Life {
  const untold = life.maybes
    ?.filter((maybe) => maybe.untold)
    .map((maybe) => ({ ...maybe, closed: true as const }));
  return { ...life, maybes: untold?.length ? untold : undefined };
}

export const openMaybes = ({ maybes = [] }: Life) => maybes.filter(({ closed }) => !closed);

export function hasFired(entry: Living): boolean {
  const { fired, phase } = storedLife(entry);
  return entry.status === 'triggered' || fired > 0 || phase.name === 'true';
}

export const maybeReport = ({ id, at, seen, why }: KeptMaybe): MaybeReport => ({
  id,
  at: stamp(at),
  seen,
  why,
});
