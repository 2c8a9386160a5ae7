// These types are shared by the parts of `step`.
import type { Problem } from '../../core/errors.js';
import type { KeptMaybe, Life, Maybe, Spell } from '../../core/phase.js';
import type { Instant } from '../../core/time.js';
import type { Answer } from '../../kinds/kind.js';
import type { Subject } from './rules.js';

/** The facts of something that must be reported. The wording is in `messages/`. */
export type Happening =
  /**
   * `held` is set if the yes had to hold. `alongside` holds the maybes that came with the trigger, which go in
   * the same message.
   */
  | {
      type: 'triggered';
      answer: Answer;
      held?: number;
      flapping?: true;
      alongside?: Maybe[];
      confirms?: string;
    }
  | { type: 'recovered'; answer: Answer; spell: Spell }
  | { type: 'maybe'; maybes: [KeptMaybe, ...KeptMaybe[]]; leftOut: number }
  | { type: 'late'; lateAt: Instant; result: Answer | Problem }
  | { type: 'expiring'; expiresAt: Instant }
  /** `missedAt` is a deadline that passed with no sweep to send the late notice. */
  | { type: 'expired'; expiresAt: Instant; missedAt: Instant | undefined };

export interface Transition extends Subject {
  now: Instant;
  /** Adds to the step's events. `life` is the life as of that event, and is returned. */
  emit: (happening: Happening, life: Life) => Life;
}
