import { MINUTE, SECOND } from '../core/duration.js';
import type { Instant } from '../core/time.js';
import { remarksOn } from '../messages/sweep-remarks.js';
import type { Home } from '../home/home.js';
import { readLastSweep } from '../store/last-sweep.js';
import { sweep } from './sweep.js';

// This file decides when `live` sweeps, and whether in full.

/** How soon to try a full sweep again when a sweep from cron holds the lock. */
const LOCK_RETRY = 5 * SECOND;
/** A full sweep waits this long for running checks, so that its notice names those that fail. */
const CHECKS_WAIT = 35 * SECOND;
/** The shortest time between two readings of replies, which a flood of mail or taps would otherwise set. */
const BETWEEN_READINGS = 500;

export class Rounds {
  #running: Promise<void> | undefined;
  #sendNow: (() => void) | undefined;
  #isWanted = true;
  #notBefore = 0;
  #startedAt: Instant | undefined;
  #lastAt = 0;
  #lastFullAt = 0;
  #readAt = 0;
  #sendAt = Infinity;
  readonly #replies = new Set<string>();
  /** The channels whose last reading failed. They are read again at the next full minute. */
  #unread: readonly string[] = [];
  #said = new Set<string>();
  #crash: { error: unknown } | undefined;

  constructor(
    private readonly home: Home,
    private readonly wake: () => void,
    private readonly log: (line: string) => void,
  ) {}

  /** Asks for a round, because there is a message to send or a watcher to end. */
  want(): void {
    this.#isWanted = true;
    this.#sendNow?.();
    this.wake();
  }

  wantReplies(channel: string): void {
    this.#replies.add(channel);
    this.wake();
  }

  /** Starts a round if one is due, and returns when the next is. */
  startDue({ isChecking }: { isChecking: boolean }): Instant {
    if (this.#crash) throw this.#crash.error;
    if (this.#running) return Infinity;
    const now = this.home.world.now();
    const fullAt = this.#fullSweepAt(now);
    const isFull = fullAt <= now && (!isChecking || now - fullAt > CHECKS_WAIT);
    // Reminders, quiet hours and a loop's notices go by the minute.
    const minute = (Math.floor(this.#lastAt / MINUTE) + 1) * MINUTE;
    if (minute <= now) for (const channel of this.#unread) this.#replies.add(channel);
    const readAt = this.#replies.size > 0 ? this.#readAt + BETWEEN_READINGS : Infinity;
    const next = Math.min(minute, readAt, this.#sendAt, fullAt > now ? fullAt : Infinity);
    if (!isFull && !this.#isWanted && next > now) return next;
    this.#running = this.#run(isFull, readAt <= now ? [...this.#replies] : [], now)
      .catch((error: unknown) => void (this.#crash = { error }))
      .finally(() => {
        this.#running = undefined;
        this.wake();
      });
    return Infinity;
  }

  /** Settles when no round is running. */
  async ended(): Promise<void> {
    await this.#running;
  }

  /** A sweep from cron counts as a full sweep, so that the heartbeat keeps one pace when both run. */
  #fullSweepAt(now: Instant): Instant {
    const { every } = this.home.settings.sweep;
    const last = readLastSweep(this.home)?.at ?? 0;
    const isCrons = last > this.#lastFullAt + SECOND && last <= now;
    const at = isCrons ? last + every + Math.min(MINUTE, every / 4) : this.#lastFullAt + every;
    return Math.max(at, this.#notBefore, (this.#startedAt ??= now));
  }

  async #run(isFull: boolean, replies: string[], now: Instant): Promise<void> {
    this.#isWanted = false;
    for (const channel of replies) this.#replies.delete(channel);
    this.home.secrets.forget();
    const report = await sweep(
      this.home,
      {},
      {
        quick: isFull ? undefined : { replies },
        comeBackAt: (time) => (this.#sendAt = time),
        offer: (sendNow) => (this.#sendNow = sendNow),
      },
    );
    // A stuck sweep is reported by a full round that it kept out, and must not be reported again at once.
    if (isFull && (!report.skipped || report.errors.length > 0)) this.#lastFullAt = now;
    if (isFull && report.skipped) this.#notBefore = this.home.world.now() + LOCK_RETRY;
    if (isFull && report.skipped) for (const channel of replies) this.#replies.add(channel);
    this.#lastAt = now;
    if (replies.length > 0) [this.#readAt, this.#unread] = [now, report.errors.length > 0 ? replies : []];
    const lines = remarksOn({ ...report, skipped: false });
    for (const line of lines) if (!this.#said.has(line)) this.log(line);
    this.#said = new Set(isFull ? lines : [...this.#said, ...lines]);
  }
}
