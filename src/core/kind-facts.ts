import type { Instant } from './time.js';

/**
 * What follows from a watcher's kind and config alone. A fact that is costly to find is a getter, so the facts
 * must not be spread or copied.
 */
export interface KindFacts {
  /** The check nearly always answers synchronously, and so needs no place in a queue. */
  isImmediate?: boolean;
  /** Checks in one lane run at most `width` at a time. */
  lane?: { name: string; width: number };
  /**
   * The first check runs even with `--no-check`, because the check is local and skipping it could lose a change
   * or miss a typo.
   */
  needsBaseline?: boolean;
  /** New mail in the config's account should make `live` check at once. */
  readsMail?: boolean;

  /** Whether the answer is a state that can turn back to no, so that `holds_for` and `tell_recovery` apply. */
  reportsState?: boolean;
  /**
   * Whether the answer is about things that keep coming, and that a first check finds as far back as the arming.
   * `expect_every` applies to those, and to a change, for which `reportsState` is false and this fact is left out.
   */
  reportsArrivals?: boolean;
  /** A yes means that a service is down, so the watcher is listed by its state and its outages are kept. */
  isService?: boolean;
  /** A check can answer maybe, so a preview shows that message too. */
  hasDoubts?: boolean;
  /** Events from before arming count too, so a renewal keeps the memory of what was reported. */
  looksBack?: boolean;
  /**
   * Whether a watcher that fires once, and one that repeats, picks its subject, such as a commit, when it is armed.
   * A renewal after the trigger then arms the watcher again.
   */
  picksAtArming?: { once: boolean; repeating: boolean };
  /**
   * The keys that say which changes count. Editing one does not arm the watcher again: the kind compares once under
   * the former keys, and then takes a new baseline.
   */
  comparisonKeys?: readonly string[];
  /** Names what the memory is a cursor in. An edit that leaves this name alone keeps the cursor, so nothing goes unread. */
  cursorIn?: string;
  /**
   * The watcher or loop whose status is awaited. An awaited watcher is not pruned, and closing an awaited loop does
   * not cancel the watcher that awaits it.
   */
  awaits?: { watcher?: unknown; loop?: unknown };
  /** When the answer turns yes, if that is known beforehand. */
  moment?: Instant;
  /** The date that `moment` leads up to, for a calendar. */
  date?: { at: Instant; zone: string };

  /** The address at which a person can see what is watched. */
  link?: string;
  /** The title of a watcher with `expect_every`. */
  quietTitle?: string;
  /** How a title that begins with `usual` begins in a late notice. Any other title is put after "Late". */
  lateOpening?: { usual: string; late: string };
  /** The times in the config, by label. `add` prints them, so that a misread time shows at once. */
  echoedTimes?: Record<string, string | undefined>;

  /** How many milliseconds a watcher lives when no expiry is given. */
  defaultLife?: number;
  /** The default for the milliseconds between checks. */
  defaultCadence?: number;
  /** The default for the milliseconds between checks under `add --wait`. */
  liveCadence?: number;
}
