import { parseDuration, SECOND } from '../core/duration.js';
import { UserError, withField } from '../core/errors.js';
import type { Message, WatcherEvent } from '../core/message.js';
import type { CheckReport, WaitResult } from '../core/reports.js';
import type { WaitOptions } from '../core/requests.js';
import { Looks } from '../engine/checking/looks.js';
import type { Check } from '../engine/checking/run-checks.js';
import { asOfNow } from '../engine/outbox/as-of-now.js';
import type { Registry, Slot } from '../engine/registry/registry.js';
import { State } from '../engine/registry/state.js';
import { requireValidConfig, type Home } from '../home/home.js';
import { messageFor } from '../messages/events.js';
import { holdWatchers } from '../store/holds.js';
import { Journal } from '../store/journal.js';
import { FileWatches } from '../system/file-watches.js';
import { steadyNow, WakeableSleep } from '../system/timers.js';
import { checkReport } from '../views/check.js';
import { idsOf, requireSlot } from '../views/names.js';
import { EventQueue, isAnswer, mayFire } from './event-queue.js';
import { tick } from './tick.js';

/** The options of a wait, with its durations in milliseconds. */
interface Waiting extends Omit<WaitOptions, 'timeout' | 'every'> {
  timeout?: number;
  every?: number;
  /** The caller cannot tell yet whether the events reach anybody, and calls `notePrinted` once they have. */
  isUnconfirmed?: boolean;
  onLook?(report: CheckReport): void;
}

const MOST_FAILURES = 5;
/**
 * The loop wakes at least this often, to catch what timers and file-system events miss on a machine that slept
 * or a network disk.
 */
const LONGEST_SLEEP = 5 * SECOND;

/** How long past its timeout a wait lets its last check run. */
const TIME_FOR_LAST_LOOK = 2 * SECOND;

/** Runs the sweep's own steps in a loop, for a few watchers. */
class Waiter {
  readonly #state: State;
  readonly #looks: Looks;
  readonly #printed: Message[] = [];
  readonly #maybes: Message[] = [];
  #failed: CheckReport | undefined;
  readonly #sleeper = new WakeableSleep();
  readonly #seen = new Map<string, string>();
  #lastLookAt: number | undefined;

  constructor(
    private readonly home: Home,
    private readonly ids: string[],
    private readonly options: Waiting,
  ) {
    this.#state = new State(home);
    this.#looks = new Looks(this.#state, this.#sleeper.wake, { every: options.every });
  }

  async run(): Promise<WaitResult> {
    const { home, ids, options } = this;
    const events = new EventQueue(home, this.#slots(this.#state.read()), {
      wantsNews: ids.length > 1 && !options.all && !options.follow,
    });
    this.#state.journal.listener = events.onRecord;
    const release = await holdWatchers(home, ids);
    const stateWatches = new FileWatches(this.#sleeper.wake);
    stateWatches.watch([home.files.state]);
    options.signal?.addEventListener('abort', this.#sleeper.wake);
    try {
      const outcome = await this.#loop(events.waiting, steadyNow() + (options.timeout ?? Infinity));
      const statuses = this.#state.read().slots.filter(({ id }) => ids.includes(id));
      return {
        outcome,
        events: this.#printed,
        maybes: this.#maybes,
        watchers: statuses.map(({ id, entry }) => ({
          id,
          status: entry.status ?? 'active',
          ...(outcome === 'timeout' && { seen: this.#seen.get(id) ?? 'no check has ended yet' }),
        })),
        error: outcome === 'could_not_check' ? (this.#failed ?? null) : null,
      };
    } finally {
      options.signal?.removeEventListener('abort', this.#sleeper.wake);
      stateWatches.close();
      await this.#looks.close();
      release();
    }
  }

  #slots(registry: Registry): Slot[] {
    return this.ids.map((id) => {
      const slot = registry.find(id) ?? requireSlot(registry, id);
      if (slot.problem) throw new UserError(`${id} is invalid: ${slot.problem}`);
      return slot;
    });
  }

  async #loop(events: WatcherEvent[], deadline: number): Promise<WaitResult['outcome']> {
    const { follow, all, signal } = this.options;
    for (;;) {
      this.#sleeper.forgetWakes();
      if (signal?.aborted) return 'interrupted';
      const covers = ({ id }: Slot) => this.ids.includes(id);
      const { registry, checks } = await tick(this.#state, { covers, looks: this.#looks });
      for (const check of checks) this.#note(check);
      const slots = this.#slots(registry);

      const maybes = events.filter(({ type }) => type === 'maybe');
      events.splice(0, Infinity, ...events.filter(({ type }) => type !== 'maybe'));
      const printable = this.#takePrintable(events, slots);
      for (const event of maybes) await this.#print(event);
      for (const event of printable) await this.#print(event);
      const fired = new Set(
        this.#printed.flatMap(({ type, watchers }) => (type === 'triggered' ? watchers[0]?.id : [])),
      );
      const awaited = slots.filter((slot) => (follow ? slot.watcher : mayFire(slot) && !fired.has(slot.id)));
      const isEnough = fired.size >= (all ? slots.length : 1);
      if (awaited.length === 0 || (isEnough && !follow)) return isEnough ? 'triggered' : 'ended';
      if (printable.length + maybes.length > 0) continue;
      if (this.#failed) return 'could_not_check';

      const isLate = steadyNow() >= deadline;
      if (isLate) this.#lastLookAt ??= this.home.world.now();
      const next = this.#looks.startDue(
        registry,
        awaited.flatMap(({ watcher }) => watcher ?? []),
        this.#lastLookAt,
      );
      const timeLeft = deadline + (isLate ? TIME_FOR_LAST_LOOK : 0) - steadyNow();
      if (isLate && (!this.#looks.isBusy || timeLeft <= 0)) return 'timeout';
      await this.#sleeper.take(Math.min(LONGEST_SLEEP, timeLeft, next - this.home.world.now()));
    }
  }

  /** Removes from `events`, and returns, the events that are to be printed now. */
  #takePrintable(events: WatcherEvent[], slots: readonly Slot[]): WatcherEvent[] {
    const { follow, all } = this.options;
    if (follow) return events.splice(0);
    if (all) {
      const answered = new Set(this.#printed.map(({ watchers }) => watchers[0]?.id));
      return events.splice(0).filter((event) => {
        const id = event.watchers[0]?.id;
        return isAnswer(event) && !answered.has(id) && answered.add(id);
      });
    }
    const trigger = events.find(({ type }) => type === 'triggered');
    // One watcher's expiry does not end the wait while another watcher may still fire.
    return trigger ? [trigger] : slots.some(mayFire) ? [] : events.splice(0).filter(isAnswer);
  }

  #note(check: Check): void {
    const report = checkReport(check, this.home);
    if ((this.#looks.pacerOf(report.id)?.failuresInARow ?? 0) >= MOST_FAILURES) this.#failed = report;
    this.#seen.set(
      report.id,
      report.answer === 'could_not_check' ? `could not check: ${report.seen}` : report.seen,
    );
    this.options.onLook?.(report);
  }

  async #print(event: WatcherEvent): Promise<void> {
    const { journal } = this.#state;
    const message = messageFor(asOfNow(event, journal.summary, this.home));
    const isMaybe = event.type === 'maybe';
    await (isMaybe ? this.options.onMaybe?.(message) : this.options.onEvent?.(message));
    (isMaybe ? this.#maybes : this.#printed).push(message);
    if (this.options.isUnconfirmed) return;
    await journal.write(() => [
      { type: 'printed', events: [event.id], kept: isMaybe || this.options.keep || undefined },
    ]);
  }
}

/**
 * Checks watchers at their own cadence until one fires. Leaving a wait cancels nothing, and sweeps carry on
 * with the watchers.
 */
export function wait(home: Home, ids: readonly string[], options: Waiting = {}): Promise<WaitResult> {
  requireValidConfig(home);
  if (ids.length === 0) throw new UserError('Name at least one watcher to wait for. See: watchers list');
  return new Waiter(home, idsOf(new State(home).read(), ids), options).run();
}

/** Lets the events of an unconfirmed wait stand in for the channels. The events stay in the inbox. */
export async function notePrinted(home: Home, events: string[]): Promise<void> {
  if (events.length > 0) await new Journal(home).write(() => [{ type: 'printed', events, kept: true }]);
}

/** Parses the `timeout` or the `every` that was typed for a wait. */
export function waitDuration(field: 'timeout' | 'every', typed: string | undefined): number | undefined {
  return typed === undefined ? undefined : withField(field, () => parseDuration(typed));
}
