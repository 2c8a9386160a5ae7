import { DAY, MINUTE } from '../../core/duration.js';
import { Problem } from '../../core/errors.js';
import type { WatcherEvent } from '../../core/message.js';
import { quietUntil } from '../../core/quiet-hours.js';
import { JITTER } from '../../core/schedule.js';
import { timeIfValid, type Instant } from '../../core/time.js';
import type { Settings } from '../../home/config.js';
import { LEDGER_CHANNEL } from '../../store/journal-records.js';
import { hasMended, type JournalSummary, type Progress } from '../../store/journal-summary.js';
import type { Journal } from '../../store/journal.js';
import type { Hold, HoldReason } from './delivery.js';
import { settingsOf } from './routes.js';

const FIRST_BACKOFF = 15 * MINUTE;
const PRESSING_FOR = 5 * MINUTE;
/**
 * The longest that quiet hours hold a message. If every sweep fell in a channel's quiet hours, its messages
 * would otherwise be held for ever.
 */
const LONGEST_QUIET = DAY - JITTER;

/** Until when a channel's service must be left alone, by sends and readings alike. */
export function throttledUntil(
  { throttled }: JournalSummary,
  channel: string,
  now: Instant,
): Instant | undefined {
  const retryAt = throttled.get(channel) ?? 0;
  // A retry time more than a day ahead means that the clock went back.
  return retryAt > now && retryAt - now <= DAY ? retryAt : undefined;
}

/** Journals that a channel's service asked us to wait, if that is what `error` says. */
export async function noteThrottling(journal: Journal, channel: string, error: unknown): Promise<void> {
  const retryAt = error instanceof Problem ? error.retryAt : undefined;
  if (retryAt) await journal.write(() => [{ type: 'throttled', channel, retry_at: retryAt }]);
}

/**
 * Spaces out retries to a receiver that may take messages but answers badly. The first retry comes at the next
 * sweep, and later retries ever less often.
 */
function backOff({ progress, isPressing }: Waiting, summary: JournalSummary, now: Instant): Hold | undefined {
  if (!progress?.lastFailure?.in_doubt || progress.doubts < 2 || progress.lastTriedAt > now) return undefined;
  if (hasMended(summary, progress)) return undefined;
  const { doubts, firstTriedAt, lastTriedAt } = progress;
  const triedFor = lastTriedAt - firstTriedAt;
  // Many tries within minutes say little of how long the fault will last.
  const doublings = Math.max(1, Math.min(doubts - 1, Math.floor(Math.log2(triedFor / FIRST_BACKOFF)) + 2));
  const wait =
    isPressing && triedFor < PRESSING_FOR ? MINUTE : Math.min(DAY, FIRST_BACKOFF * 2 ** doublings) - JITTER;
  return now < lastTriedAt + wait
    ? { name: 'hold', reason: 'backing_off', until: lastTriedAt + wait }
    : undefined;
}

export interface Waiting {
  channel: string;
  progress: Progress | undefined;
  /** When the message could first have been sent. */
  since: Instant;
  snoozedUntil?: Instant;
  mutedUntil?: Instant;
  /** The message ignores quiet hours and a pause. */
  goesAnyway?: boolean;
  ignoresPause?: boolean;
  /** If the message is in doubt, it is at first repeated each minute. */
  isPressing?: boolean;
}

/** Gives the reason that a message to a channel must wait, or undefined if the message may go now. */
export type HoldRule = (waiting: Waiting) => Hold | undefined;

/** Builds the hold rule that applies to every type of message. */
export function holdRule(summary: JournalSummary, settings: Settings, now: Instant): HoldRule {
  // Working out quiet hours is slow, and thousands of messages may wait for one channel.
  const mornings = new Map<string, Instant | undefined>();
  const morningAfter = (hours: string, at: Instant) => {
    const key = `${hours} ${at}`;
    if (!mornings.has(key)) mornings.set(key, quietUntil(hours, at, settings.timezone));
    return mornings.get(key);
  };
  return (waiting) => {
    const { channel, since, snoozedUntil = 0, mutedUntil = 0, goesAnyway, ignoresPause } = waiting;
    const config = settingsOf(channel, settings);
    if (!config) return { name: 'hold', reason: 'config' };
    // Of several holds, the hold that ends last says when the message can go.
    const pausedUntil = goesAnyway || ignoresPause ? 0 : summary.pausedUntil;
    const chosen = (reason: HoldReason, until: Instant): Hold | undefined =>
      until > now && channel !== LEDGER_CHANNEL ? { name: 'hold', reason, until } : undefined;
    const [latest] = [
      chosen('paused', pausedUntil),
      chosen('muted', mutedUntil),
      chosen('snoozed', snoozedUntil),
      chosen('throttled', throttledUntil(summary, channel, now) ?? 0),
      backOff(waiting, summary, now),
    ]
      .filter((hold) => hold !== undefined)
      .sort((a, b) => (b.until ?? 0) - (a.until ?? 0));
    const free = latest?.until ?? now;
    const morning = !goesAnyway && config.quiet_hours && morningAfter(config.quiet_hours, free);
    const until = morning
      ? Math.min(morning, Math.max(since, pausedUntil, mutedUntil, snoozedUntil) + LONGEST_QUIET)
      : free;
    return until > free ? { name: 'hold', reason: latest?.reason ?? 'quiet_hours', until } : latest;
  };
}

/** Whoever sets a reminder during a pause wants it at its time. */
export const isSetInPause = ({ setAt }: WatcherEvent, { pausedSince }: JournalSummary) =>
  (timeIfValid(setAt) ?? -1) >= pausedSince;
