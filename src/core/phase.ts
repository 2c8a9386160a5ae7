// These types say where a watcher is in its life. Only `step`, in engine/lifecycle, changes a watcher's phase.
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
  /** The answer is yes, but has not been yes for as long as `holds_for` asks. */
  | ({ name: 'holding' } & Spell)
  /** The watcher has fired on a state, and no answer since has been no. `stage` is the stage that was told. */
  | ({ name: 'true'; stage?: string } & Spell);

/** A watcher's phase. A renewed watcher continues in the phase `resume`, or is armed again if `resume` is not set. */
export type Phase = ActivePhase | { name: 'ended'; why: End; resume?: ActivePhase };

/** Something that a check found, and that may be the awaited thing. */
export interface Maybe {
  /** Identifies the mail or the doubt. A watcher reports each key once. */
  key: string;
  seen: string;
  /** The reason for the doubt, as a clause. */
  why: string;
  data?: JsonObject;
  url?: string;
  excerpt?: string;
  /**
   * What to do if the doubt lasts a day and so becomes a problem. It is set only for a doubt that each check
   * finds again.
   */
  fix?: string;
}

export interface KeptMaybe extends Maybe {
  /** The id of the event that tells of this maybe. */
  id: string;
  at: Instant;
  /** No event has reported this maybe yet. */
  untold?: true;
  /** A later check has said no, so the state that this maybe suggested is over. */
  passed?: true;
  /** The maybe can no longer be confirmed, and is kept only until it has been reported. */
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
  /** Whether the deadline `at` was met or missed. A `late_at` with another time is still pending. */
  deadline?: { at: Instant; was: 'met' | 'missed' };
  /** How many milliseconds the deadline gave that the user set. One from a renewal or a chaser gives as long. */
  patience?: number;
  /** The maybes that nobody has confirmed, oldest first. */
  maybes?: KeptMaybe[];
  /** How many unreported maybes were dropped for lack of room. */
  maybesLeftOut?: number;
  /** The times of the latest messages of type `maybe`. */
  maybesToldAt?: Instant[];
  /** The doubt that every answer has had since the time `since`. */
  doubt?: { key: string; since: Instant; confirmed?: true };
  /** How many milliseconds the last renewal or new expiry gave the watcher. */
  term?: number;
  /** When the watcher was last renewed after it had ended. */
  renewedAt?: Instant;
  /**
   * Whether the expiry `at` was announced, or was set too shortly before to need that. An `expires_at` with
   * another time is neither.
   */
  expiry?: { at: Instant; was: 'announced' | 'short' };
  /** When a state last fired, up to twice, which shows whether the state is flapping. */
  firedAt?: Instant[];
  /** For `holds_for`: the recent answers, and whether a maybe has said that most were yes. */
  tally?: { counts: { at: Instant; yes: number; all: number }[]; isTold?: true };
  /** The end of the last time that could not be seen, and that a maybe has told of. */
  blindUntil?: Instant;
  /** For `expect_every`: since when nothing has come, and the last thing since then that may have counted. */
  quiet?: { since: Instant; failures?: number; doubtful?: string };
}

export const WAITING: ActivePhase = { name: 'waiting' };
export const NEW_LIFE: Life = { phase: WAITING, fired: 0 };

/** The fields of an entry from which its life is read. The entry may be invalid. */
interface LifeFields {
  status?: unknown;
  _state?: { life?: Life };
}

const isEnd = (status: unknown): status is End =>
  status === 'triggered' || status === 'expired' || status === 'cancelled';

export const hasEnded = ({ status }: LifeFields) => isEnd(status);

export const endOf = ({ phase }: Life) => (phase.name === 'ended' ? phase.why : undefined);

/** Reads the life as it was last stored, ignoring any edit of `status` by hand. */
export function storedLife({ _state: state }: LifeFields): Life {
  const life = state?.life;
  return isObject(life?.phase) && typeof life.fired === 'number' ? life : NEW_LIFE;
}

/** Reads an entry's life, adjusted to agree with `status`, which may have been set by hand. */
export function lifeOf(entry: LifeFields): Life {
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

export function hasFired(entry: LifeFields): boolean {
  const { fired, phase } = storedLife(entry);
  return entry.status === 'triggered' || fired > 0 || phase.name === 'true';
}

export const maybeReport = ({ id, at, seen, why }: KeptMaybe): MaybeReport => ({
  id,
  at: stamp(at),
  seen,
  why,
});
