import { DAY, SECOND } from '../../core/duration.js';
import { randomId } from '../../core/ids.js';
import { MAX_PAUSE_DAYS } from '../../core/limits.js';
import { isGroupable, type OpenProblem } from '../../core/message.js';
import { stamp, type Instant } from '../../core/time.js';
import { own } from '../../core/values.js';
import type { Home } from '../../home/home.js';
import { destinationName, reportOnce, type RecordBody } from '../../store/journal-records.js';
import { hasMended, JournalSummary, toldKey, type OpenEvent } from '../../store/journal-summary.js';
import type { Journal } from '../../store/journal.js';
import { readLastSweep } from '../../store/last-sweep.js';
import { isLiveRunning } from '../../store/live-note.js';
import { unknownLoopProblem } from '../checking/problems.js';
import { isWaiting, type EventDelivery } from './delivery.js';
import { mendedProblems } from './plan-notices.js';
import { planReminders } from './plan-reminders.js';
import { doneBecause, type Plan } from './plan.js';
import { readPlan } from './read-plan.js';
import { destinationsFor, isGrouping, routable } from './routes.js';
import { Sends, type SendOptions } from './send.js';

/** While checks still run, what can be grouped waits this long, so that what fails together is told together. */
const GATHER = 3 * SECOND;

/** Marks as delivered a note that the ledger can never take, and reports the problem once instead. */
function giveUpOnNote({ events: [{ id, watchers }], destination }: EventDelivery): RecordBody[] {
  return [
    ...watchers.map(({ id: watcher, title, escalate, linked_loop }) =>
      reportOnce(unknownLoopProblem({ id: watcher, title, escalate, linked_loop })),
    ),
    { type: 'receipt', ...destination, message: id, events: [id] },
  ];
}

/**
 * The only way out for messages. The outbox reads the plan, sends what the plan says, and journals what is
 * finished.
 */
export class Outbox {
  readonly sends: Sends;
  /** Since when quiet hours have held each channel's could-not-check notice. */
  noticeHeldSince: Record<string, Instant> = {};
  /** When the first of the held messages can go. */
  nextSendAt = Infinity;
  readonly #early: Promise<unknown>[] = [];
  readonly #openedAt: Instant;
  #gathering: NodeJS.Timeout | undefined;

  constructor(
    private readonly home: Home,
    private readonly journal: Journal,
    private readonly options: SendOptions & { isLive?: boolean } = {},
  ) {
    this.sends = new Sends(home, journal, options);
    this.#openedAt = home.world.now();
  }

  /**
   * Journals any retry during which the previous sweep died. The holder of the sweep lock must call this before
   * anything else.
   */
  async open(): Promise<void> {
    this.sends.ownsCheckpoint = true;
    this.journal.catchUp();
    if (this.journal.summary.retrying.size > 0)
      await this.journal.write(({ retrying }) => [...retrying.values()]);
    const now = this.home.world.now();
    // No pause can be set for this long, so the clock was wrong when the pause was set.
    if (this.journal.summary.pausedUntil - now > (MAX_PAUSE_DAYS + 1) * DAY)
      await this.journal.write(() => [{ type: 'paused', until: stamp(now) }]);
  }

  async close(): Promise<void> {
    clearTimeout(this.#gathering);
    await Promise.allSettled(this.#early);
    await this.sends.close();
  }

  /**
   * Starts sending what is owed so far, while the caller goes on. `sendEvents` waits for this sending, and
   * rethrows its errors.
   */
  startSending(time: number, hasGathered = false): void {
    const startedAt = stamp(this.#openedAt);
    if (!hasGathered) this.#gathering ??= setTimeout(() => this.startSending(time - GATHER, true), GATHER);
    else this.#gathering = undefined;
    const isSure = ({ destination, events: [event] }: EventDelivery) =>
      isGroupable(event) && isGrouping(destination.channel, this.home.settings)
        ? hasGathered
        : // A check that is still running may yet make an old late notice or reminder untrue.
          (event.type !== 'late' && event.type !== 'reminder') || event.at >= startedAt;
    const sending = (async () => {
      this.journal.catchUp();
      await this.sends.run((await this.#plan()).events.filter(isSure), time);
    })();
    sending.catch(() => {});
    this.#early.push(sending);
  }

  /**
   * Sends events old and new, expiry notices and ledger notes. No send starts more than `time` milliseconds
   * from now.
   */
  async sendEvents(time: number): Promise<void> {
    clearTimeout(this.#gathering);
    const { home, journal } = this;
    journal.catchUp();
    if (journal.summary.openEvents.size + this.#early.length === 0) return;
    const { events, untrue } = await this.#plan({ isLast: true });
    if (untrue.size > 0)
      await journal.write(() =>
        Array.from(untrue, ([id, reason]) => ({ type: 'dropped', events: [id], reason })),
      );
    const strayNotes = events.filter(({ state }) => state.name === 'done' && state.reason === 'unknown_loop');
    if (strayNotes.length > 0) await journal.write(() => strayNotes.flatMap(giveUpOnNote));
    await Promise.all([this.sends.run(events, time), ...this.#early]);
    if (this.#freesAny(events)) await this.sends.run((await this.#plan({ isLast: true })).events, time);
    // What has just been sent, or has just failed, decides when the rest can go.
    const rest = this.options.isLive ? (await this.#plan()).events : [];
    this.nextSendAt = rest.reduce(
      (first, { state }) => Math.min(first, (state.name === 'hold' && state.until) || Infinity),
      Infinity,
    );

    await journal.write(({ openEvents }) => {
      const settled = [...openEvents.values()].filter((open) =>
        destinationsFor(open.event, routable(home.settings, journal.summary)).every((to) =>
          doneBecause(open, to, home.settings),
        ),
      );
      const idsOf = (some: OpenEvent[]) => some.map(({ event }) => event.id);
      const read = idsOf(settled.filter(({ isRead }) => isRead));
      return settled.length > 0
        ? [{ type: 'settled', events: idsOf(settled), read: read.length > 0 ? read : undefined }]
        : [];
    });
  }

  #plan({ isLast = false } = {}): Promise<Plan> {
    const { home, journal, options } = this;
    const sender = options.isLive ? 'live' : isLast && !isLiveRunning(home) ? 'last send' : undefined;
    return readPlan(home, journal.summary, [], sender);
  }

  /** Whether a destination has just taken a message, so that a message held after failing there can be retried. */
  #freesAny(planned: readonly EventDelivery[]): boolean {
    return planned.some(
      ({ progress, state }) => state.name === 'hold' && progress && hasMended(this.journal.summary, progress),
    );
  }

  /** Makes events of the reminders that are due, and says whether there were any. */
  async raiseReminders(): Promise<boolean> {
    const { world } = this.home;
    const due = (summary: JournalSummary) =>
      planReminders(summary, world.now()).filter(({ state }) => state.name === 'send');
    if (due(this.journal.summary).length === 0) return false;
    // The reminders are planned again under the lock, since a tap may just have been acted on.
    return this.journal.write((summary) =>
      due(summary).map(({ event }) => ({
        type: 'event',
        event: { ...event, id: randomId('e', 10), at: stamp(world.now()) },
      })),
    );
  }

  /**
   * Sends the could-not-check notice for all current problems. The notice comes last in a sweep, since it names
   * the channels that just failed.
   */
  async sendNotice(problems: readonly OpenProblem[], time: number): Promise<void> {
    const { home, journal } = this;
    const mended = mendedProblems(journal.summary, problems);
    if (mended.length > 0) await journal.write(() => [{ type: 'mended', troubles: mended }]);
    const { notices: planned, events } = await readPlan(home, journal.summary, problems);
    const before = planned.length > 0 ? readLastSweep(home)?.noticeHeldSince : undefined;
    for (const {
      state,
      destination: { channel },
    } of planned)
      if (state.name === 'hold')
        this.noticeHeldSince[channel] = own(before ?? {}, channel) ?? home.world.now();
    if (planned.length + journal.summary.notices.size + journal.summary.unreported.size === 0) return;
    await this.sends.run(planned, time);

    await journal.write(({ notices, unreported, told }) => {
      const due = new Set(planned.filter(isWaiting).map(({ destination }) => destinationName(destination)));
      const records = [...notices].flatMap(([name, { channel, recipient }]): RecordBody[] =>
        due.has(name) ? [] : [{ type: 'withdrawn', channel, recipient }],
      );
      const nobodyListens = home.settings.sweep.errors?.length === 0;
      const reported = [...unreported.keys()].filter(
        (key) => nobodyListens || planned.some(({ destination }) => told.has(toldKey(destination, key))),
      );
      return reported.length > 0 ? [...records, { type: 'reported', troubles: reported }] : records;
    });
    if (this.#freesAny(events)) await this.sendEvents(time);
  }

  /**
   * Sends a notice from a sweep that has not checked the watchers, and so cannot tell whether any earlier
   * notice is out of date.
   */
  async sendAlarm(problem: OpenProblem): Promise<void> {
    await this.sends.run((await readPlan(this.home, this.journal.summary, [problem])).notices);
  }
}
