import fs from 'node:fs';
import { formatDuration, MINUTE } from '../core/duration.js';
import { DamagedState, Problem, UnwritableState } from '../core/errors.js';
import { messageFor } from '../core/letter.js';
import type { Trouble } from '../core/message.js';
import type { SweepReport } from '../core/reports.js';
import { heldUntil, turnOf } from '../core/schedule.js';
import { type Instant, stamp } from '../core/time.js';
import type { Watcher } from '../core/watcher.js';
import { commit } from '../engine/commit.js';
import { Courier } from '../engine/courier.js';
import { deliver } from '../engine/deliver.js';
import type { Draft } from '../engine/draft.js';
import { expire } from '../engine/expire.js';
import { sendHeartbeat } from '../engine/heartbeat.js';
import { cancelSuperseded, noticeOverdue, readableLoops } from '../engine/links.js';
import { look, withRivals } from '../engine/look.js';
import { isRecent, report, reportOne } from '../engine/notice.js';
import { shedMarks } from '../engine/reconcile.js';
import { releaseEnded } from '../engine/release.js';
import { State } from '../engine/state.js';
import { configTroubles, stateTrouble, watcherTroubles } from '../engine/troubles.js';
import { heldWatchers } from '../store/holds.js';
import { type Home, saving } from '../store/home.js';
import { writeLastSweep } from '../store/last-sweep.js';
import { takeLock } from '../store/lock.js';
import { sleep, steadyNow } from '../system/timers.js';

export interface SweepOptions {
  /** Check active watchers that are not due, too. */
  force?: boolean;
  /** Check, but save and send nothing. */
  dryRun?: boolean;
}

/** Even when the checks used up the deadline, what they found must go out. */
const LEAST_TIME_TO_SEND = MINUTE;

class Sweep {
  readonly result: SweepReport;
  readonly #state: State;
  readonly #courier: Courier;
  readonly #startedAt: Instant;
  readonly #deadline: number;
  #stateIsSound = true;

  constructor(
    private readonly home: Home,
    private readonly options: SweepOptions,
  ) {
    this.#state = new State(home);
    this.#courier = new Courier(home, this.#state.journal);
    this.#startedAt = home.world.now();
    this.#deadline = steadyNow() + home.settings.sweep.deadline;
    this.result = {
      at: stamp(this.#startedAt),
      dry_run: options.dryRun ?? false,
      skipped: false,
      checked: 0,
      triggered: [],
      expired: [],
      cancelled: [],
      failed: [],
      invalid: [],
      unreached: 0,
      messages: [],
      unsent: [],
      errors: home.settings.faults.map((fault) => `config.toml: ${fault}`),
      exit_code: 0,
    };
  }

  async run(): Promise<void> {
    const { home, result } = this;
    let release: (() => void) | undefined;
    try {
      if (this.options.dryRun) await this.#rehearse();
      else if ((release = takeLock(home, home.files.sweepLock))) await this.#sweep();
      else await this.#yieldToOther();
    } catch (error) {
      if (!(error instanceof UnwritableState) || this.options.dryRun) throw error;
      this.#stateIsSound = false;
      result.errors.push(error.message);
      await (await import('../engine/distress.js')).sendDistress(home, error.message);
    } finally {
      release?.();
      await this.#courier.close();
    }
    this.#conclude();
    if (this.options.dryRun || (result.skipped && result.exit_code === 0)) return;
    const failure = await sendHeartbeat(
      home,
      this.#stateIsSound && !result.skipped && result.unsent.length === 0,
    );
    if (failure === undefined) return;
    result.errors.push(`The heartbeat was not sent: ${failure}`);
    result.exit_code ||= 1;
  }

  async #sweep(): Promise<void> {
    const { home, result } = this;
    const { journal } = this.#state;
    const { sweepLock } = home.files;
    saving(sweepLock, () => fs.utimesSync(sweepLock, this.#startedAt / 1000, this.#startedAt / 1000));

    let draft: Draft | undefined;
    let troubles: Trouble[];
    try {
      draft = await this.#check((change) => this.#state.change(change));
      await releaseEnded(home, draft.slots);
      troubles = watcherTroubles(draft, home.settings.sweep.errorsAfter);
    } catch (error) {
      if (!(error instanceof DamagedState)) throw error;
      this.#stateIsSound = false;
      result.errors.push(error.message);
      troubles = [
        stateTrouble(
          'registry',
          `No watcher is being checked. ${error.message}`,
          'Mend the file; the next sweep then carries on.',
        ),
      ];
    }

    this.#courier.allow(Math.max(LEAST_TIME_TO_SEND, this.#deadline - steadyNow()));
    await deliver(home, journal, this.#courier, await heldWatchers(home));
    this.#courier.allow(LEAST_TIME_TO_SEND);
    await report(home, journal, this.#courier, [...configTroubles(home), ...troubles]);

    journal.checkpoint((standing) => {
      if (draft) shedMarks(draft, standing);
      for (const [key, at] of standing.told)
        if (!isRecent(at, home.world.now(), home.settings)) standing.told.delete(key);
    });
    this.#conclude();
    writeLastSweep(home, { at: this.#startedAt, exitCode: result.exit_code, unreached: result.unreached });
  }

  /** Expire, look, commit. `apply` makes a change to the registry. */
  async #check(apply: <T>(change: (draft: Draft) => T) => Promise<T> | T): Promise<Draft> {
    const { home, result } = this;
    let draft = await this.#noting(apply, (each) => {
      const loops = readableLoops(each);
      cancelSuperseded(each, loops);
      expire(each);
      noticeOverdue(each, loops, this.#state.journal.standing);
    });

    const due = this.#due(draft, await heldWatchers(home, { tidy: !this.options.dryRun }));
    const looks = await look(draft, due, { budget: this.#deadline - steadyNow() });
    if (looks.length > 0) draft = await this.#noting(apply, (each) => commit(each, looks, this.#startedAt));

    result.checked = looks.length;
    result.unreached = due.length - looks.length;
    for (const { watcher, result: answer } of looks)
      if (answer instanceof Problem) result.failed.push({ id: watcher.entry.id, error: answer.message });
    for (const { id, fault } of draft.slots) if (fault) result.invalid.push({ id, error: fault });
    return draft;
  }

  /** Applies a change, and adds what it did to the report. */
  async #noting(
    apply: <T>(change: (draft: Draft) => T) => Promise<T> | T,
    change: (draft: Draft) => void,
  ): Promise<Draft> {
    const { draft, records } = await apply((each) => {
      const before = each.records.length;
      change(each);
      return { draft: each, records: each.records.slice(before) };
    });
    for (const record of records) {
      if (record.type === 'cancelled') this.result.cancelled.push(record.watcher);
      if (record.type !== 'event') continue;
      if (record.watcher && record.event.type !== 'ledger')
        this.result[record.event.type].push(record.watcher);
      if (this.options.dryRun) this.result.messages.push(messageFor(record.event));
    }
    return draft;
  }

  /** Longest overdue first, so that what one sweep did not reach goes first in the next. */
  #due(draft: Draft, held: ReadonlySet<string>): Watcher[] {
    const now = draft.now;
    const mayCheck = (watcher: Watcher) => !held.has(watcher.entry.id) && !heldUntil(watcher, now);
    const due: Watcher[] = [];
    for (const { watcher } of draft.slots) {
      if (
        watcher &&
        mayCheck(watcher) &&
        (this.options.force || turnOf(watcher, now, this.home.settings.sweep.every).due)
      )
        due.push(watcher);
    }
    return withRivals(draft, due, mayCheck).sort((a, b) => (a.nextCheckAt ?? 0) - (b.nextCheckAt ?? 0));
  }

  async #rehearse(): Promise<void> {
    const draft = this.#state.read();
    this.result.messages = Array.from(this.#state.journal.standing.owed.values(), ({ event }) =>
      messageFor(event),
    );
    await this.#check((change) => change(draft));
  }

  async #yieldToOther(): Promise<void> {
    const { home, result } = this;
    result.skipped = true;
    const heldFor = () => home.world.now() - fs.statSync(home.files.sweepLock).mtimeMs;
    // The holder stamps the lock just after taking it. Until then, it shows the start of the sweep before.
    if (heldFor() > home.settings.sweep.deadline) await sleep(300);
    if (heldFor() <= home.settings.sweep.deadline) return;
    const detail = `A sweep has been running for ${formatDuration(heldFor())}, past its deadline, and no other can start.`;
    result.errors.push(detail);
    this.#state.journal.catchUp();
    await reportOne(
      home,
      this.#state.journal,
      this.#courier,
      stateTrouble(
        'stuck',
        detail,
        'End that `watchers sweep` process, with kill -9 if need be. A dead network mount is a likely cause.',
      ),
    );
  }

  #conclude(): void {
    const { result } = this;
    if (!this.options.dryRun) result.messages = [...this.#courier.delivered.values()];
    result.unsent = Array.from(this.#courier.stuck, ([to, error]) => ({ to, error }));
    const mishaps =
      result.failed.length +
      result.invalid.length +
      result.unsent.length +
      result.errors.length +
      result.unreached;
    result.exit_code = !this.#stateIsSound || this.home.settings.faults.length > 0 ? 2 : mishaps > 0 ? 1 : 0;
  }
}

export async function sweep(home: Home, options: SweepOptions = {}): Promise<SweepReport> {
  const run = new Sweep(home, options);
  await run.run();
  return run.result;
}
