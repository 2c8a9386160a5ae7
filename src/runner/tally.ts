import { Problem } from '../core/errors.js';
import { randomId } from '../core/ids.js';
import type { OpenProblem, WatcherEvent } from '../core/message.js';
import type { SweepReport, WatcherProblem } from '../core/reports.js';
import { stamp, type Instant } from '../core/time.js';
import type { Watcher } from '../core/watcher.js';
import { hasLostChannels, lostChannelsProblem } from '../engine/checking/problems.js';
import type { Check } from '../engine/checking/run-checks.js';
import { asSentNow } from '../engine/outbox/as-of-now.js';
import { isWaiting } from '../engine/outbox/delivery.js';
import { Outbox } from '../engine/outbox/outbox.js';
import type { Plan } from '../engine/outbox/plan.js';
import { waitingEvents } from '../engine/outbox/read-plan.js';
import type { Sends } from '../engine/outbox/send.js';
import type { Registry } from '../engine/registry/registry.js';
import { messageFor } from '../messages/events.js';
import type { Home } from '../home/home.js';
import type { RecordBody } from '../store/journal-records.js';
import { JournalSummary } from '../store/journal-summary.js';
import type { LastSweep } from '../store/last-sweep.js';

/** Collects what a sweep has done so far, and makes the sweep's report. */
export class Tally {
  readonly startedAt: Instant;
  readonly errors: string[];
  /** Another sweep was running. */
  skipped = false;
  stateIsSound = true;
  unreadSecrets: string[] = [];
  readonly #ended = { triggered: [] as string[], expired: [] as string[], cancelled: [] as string[] };
  readonly #failed: WatcherProblem[] = [];
  readonly #invalid: WatcherProblem[] = [];
  readonly #raised: WatcherEvent[] = [];
  #unreadReplies: string[] = [];
  #checked = 0;
  #unreached = 0;

  constructor(
    private readonly home: Home,
    private readonly dryRun: boolean,
  ) {
    this.startedAt = home.world.now();
    this.errors = home.settings.problems.map((problem) => `config.toml: ${problem}`);
    if (hasLostChannels(home.settings)) this.errors.push(lostChannelsProblem(home).detail);
  }

  addChanges(records: readonly RecordBody[]): void {
    for (const record of records) {
      if (record.type === 'cancelled') this.#ended.cancelled.push(record.watcher);
      if (record.type === 'event') this.#raised.push(record.event);
      const type = record.type === 'event' ? record.event.type : undefined;
      if (record.type === 'event' && record.watcher && (type === 'triggered' || type === 'expired'))
        this.#ended[type].push(record.watcher);
    }
  }

  addChecks(checks: readonly Check[], due: readonly Watcher[], { slots }: Registry): void {
    this.#checked = checks.length;
    this.#unreached = due.length - checks.length;
    for (const { watcher, result } of checks)
      if (result instanceof Problem) this.#failed.push({ id: watcher.entry.id, error: result.message });
    for (const { id, problem } of slots) if (problem) this.#invalid.push({ id, error: problem });
  }

  addReplyProblems(problems: readonly OpenProblem[]): void {
    this.#unreadReplies = problems.map(({ detail }) => detail);
    this.errors.push(...this.#unreadReplies);
  }

  addStateError({ message }: Error): void {
    this.stateIsSound = false;
    this.errors.push(message);
  }

  report(sends?: Sends): SweepReport {
    const unsent = Array.from(sends?.stuck ?? [], ([to, error]) => ({ to, error }));
    const problems =
      this.#failed.length + this.#invalid.length + unsent.length + this.errors.length + this.#unreached;
    return {
      at: stamp(this.startedAt),
      dry_run: this.dryRun,
      skipped: this.skipped,
      checked: this.#checked,
      ...this.#ended,
      failed: this.#failed,
      invalid: this.#invalid,
      unreached: this.#unreached,
      messages: [...(sends?.delivered.values() ?? [])],
      unsent,
      errors: this.errors,
      exit_code: !this.stateIsSound || this.home.settings.problems.length > 0 ? 2 : problems > 0 ? 1 : 0,
    };
  }

  dryReport(plan: Plan, summary: JournalSummary): SweepReport {
    const owed = plan.events.filter(isWaiting).flatMap((delivery) => delivery.events);
    const events = [...new Map([...owed, ...this.#raised].map((event) => [event.id, event])).values()];
    for (const { event, state } of plan.reminders)
      if (state.name === 'send') events.push({ ...event, id: randomId('e', 10), at: stamp(this.startedAt) });
    const held = waitingEvents(plan, this.home).filter(({ state }) => state === 'hold');
    const messages = events.map((event) => messageFor(asSentNow(event, summary, this.home)));
    return { ...this.report(), messages, ...(held.length > 0 && { held }) };
  }

  asLastSweep({ sends, noticeHeldSince }: Outbox, heartbeat: LastSweep['heartbeat']): LastSweep {
    return {
      at: this.startedAt,
      exitCode: this.report(sends).exit_code,
      unreached: this.#unreached,
      unsent: Object.fromEntries(sends.stuck),
      noticeHeldSince,
      lostChannels: hasLostChannels(this.home.settings),
      heartbeat,
      unreadReplies: this.#unreadReplies,
      unreadSecrets: this.unreadSecrets,
    };
  }
}
