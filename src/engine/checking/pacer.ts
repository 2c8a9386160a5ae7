import { MINUTE, SECOND } from '../../core/duration.js';
import { Problem } from '../../core/errors.js';
import { lifeOf } from '../../core/phase.js';
import { isNewReading } from '../../core/readings.js';
import { cadenceOf, heldUntil, JITTER, pendingLateAt, spellEndsAt } from '../../core/schedule.js';
import type { Instant } from '../../core/time.js';
import { canonicalJson } from '../../core/values.js';
import type { Watcher } from '../../core/watcher.js';
import type { Home } from '../../home/home.js';
import { kindNamed } from '../../kinds/table.js';
import { FileWatches } from '../../system/file-watches.js';
import { fingerprint } from '../registry/fingerprint.js';
import { previewStep } from './commit.js';
import type { Check } from './run-checks.js';

/**
 * The delay between a file's change and its check. The delay lets a save of several writes finish, and keeps a
 * busy log from using a whole core.
 */
const SETTLE = 25;
/** Wake-ups bring two checks no closer together than this. */
const SHORTEST_GAP = 100;
const LAST_LOOK = 2 * SECOND;

export interface Pacing {
  /** Milliseconds between checks, instead of each watcher's cadence. */
  every?: number;
  /** The shortest cadence that is kept. */
  shortest?: number;
  /** The first check comes when a sweep would make it, and not at once. */
  carriesOn?: boolean;
}

/** Decides when `wait` or `live` checks one watcher, and whether the result is worth saving. */
export class Pacer {
  looking = false;
  failuresInARow = 0;
  #lookedAt = -Infinity;
  #savedAt = -Infinity;
  #wantedAt: Instant = 0;
  #pace = 0;
  #asked: string | undefined;
  #rev: number | undefined;
  readonly #watches: FileWatches;

  constructor(
    private readonly home: Home,
    watcher: Watcher,
    private readonly wake: () => void,
    private readonly pacing: Pacing,
  ) {
    this.#watches = new FileWatches(() => this.want());
    const { entry, lastCheckedAt, nextCheckAt } = watcher;
    // A watcher of files is checked at once, since only a check sets its file watches.
    if (!pacing.carriesOn || kindNamed(entry.kind).paths || lastCheckedAt === undefined) return;
    this.#lookedAt = lastCheckedAt;
    this.#wantedAt = nextCheckAt ?? 0;
    this.#asked = fingerprint(entry);
  }

  /** Brings the next check forward, to at least `gap` milliseconds after the last. */
  want(gap = SHORTEST_GAP): void {
    const at = Math.max(this.home.world.now() + SETTLE, this.#lookedAt + gap);
    if (at >= this.#wantedAt) return;
    this.#wantedAt = at;
    this.wake();
  }

  #cadence(watcher: Watcher): number {
    const { every = cadenceOf(watcher), shortest = SHORTEST_GAP } = this.pacing;
    return Math.max(shortest, every, this.#pace);
  }

  /** Whether the watcher is so nearly due that it may join the checks of others, which saves a write of the registry. */
  mayJoin(watcher: Watcher, now: Instant): boolean {
    const cadence = this.#cadence(watcher);
    const isNear = this.#lookedAt + cadence - now <= Math.min(JITTER, cadence / 4);
    return Boolean(this.pacing.carriesOn) && isNear && !this.looking && !heldUntil(watcher, now);
  }

  /** When to check the watcher next. Once `lastLookAt` is set, exactly one more check is made. */
  nextLook(watcher: Watcher, now: Instant, lastLookAt?: Instant): Instant {
    if (this.looking) return Infinity;
    if (lastLookAt !== undefined)
      return this.#lookedAt < lastLookAt && !heldUntil(watcher, now) ? now : Infinity;
    // The watcher is checked at once if it was edited or renewed, or if the clock went back.
    const isMadeDue = watcher.nextCheckAt === undefined && watcher.entry._state?.rev !== this.#rev;
    if (isMadeDue || fingerprint(watcher.entry) !== this.#asked || this.#lookedAt > now) this.#wantedAt = 0;
    const moments = [
      watcher.moment ?? -Infinity,
      watcher.lateAt ?? -Infinity,
      spellEndsAt(watcher) ?? -Infinity,
      watcher.expiresAt - LAST_LOOK,
    ].filter((moment) => moment > this.#lookedAt);
    return (
      heldUntil(watcher, now)?.at ??
      Math.min(this.#lookedAt + this.#cadence(watcher), this.#wantedAt, ...moments)
    );
  }

  /** Starts a check. The file watches are set before the check, so that no change falls between the two. */
  begin({ entry }: Watcher, now: Instant): void {
    this.looking = true;
    this.#lookedAt = now;
    this.#wantedAt = Infinity;
    this.#asked = fingerprint(entry);
    this.#rev = entry._state?.rev;
    this.#watches.watch(kindNamed(entry.kind).paths?.(entry.config, this.home) ?? []);
  }

  /**
   * Whether a check is worth saving. Most checks change nothing, and rewriting the registry for each would wear
   * the disk for a timestamp.
   */
  isWorthSaving(check: Check): boolean {
    const { watcher, result } = check;
    const state = watcher.entry._state;
    if (
      result instanceof Problem ||
      state?.failure ||
      result.more ||
      lifeOf(watcher.entry).tally ||
      (pendingLateAt(watcher) ?? Infinity) <= this.#lookedAt ||
      result.reportOnce?.length ||
      isNewReading(state, result.number)
    )
      return true;
    const { entry, events } = previewStep(check, this.#lookedAt, this.home.settings);
    const [before, after] = [lifeOf(watcher.entry), lifeOf(entry)];
    if (events.length > 0 || after.phase.name !== before.phase.name || after.maybes !== before.maybes)
      return true;
    const remembersMore =
      result.memory !== undefined && canonicalJson(result.memory) !== canonicalJson(state?.memory);
    const sinceSaved = Math.abs(this.#lookedAt - this.#savedAt);
    return (
      sinceSaved >= MINUTE ||
      watcher.nextCheckAt === undefined ||
      (remembersMore && (sinceSaved >= SECOND || state?.memory === undefined))
    );
  }

  /** Ends a check. `alike` is how many watchers in the same lane are being waited for, including this watcher. */
  end({ result }: Check, saving: 'saved' | 'dropped' | 'skipped', alike: number): void {
    this.looking = false;
    this.failuresInARow = result instanceof Problem ? this.failuresInARow + 1 : 0;
    // Watchers that draw on one rate limit must share it.
    if (!(result instanceof Problem)) this.#pace = (result.pace ?? 0) * alike;
    if (saving === 'saved') this.#savedAt = this.#lookedAt;
    // A check is dropped when another process changed the entry meanwhile. A dropped yes must not wait a whole
    // cadence to be found again.
    if (!(result instanceof Problem) && (result.more || (saving === 'dropped' && result.yes)))
      this.#wantedAt = this.home.world.now() + SETTLE;
  }

  close(): void {
    this.#watches.close();
  }
}
