import { DAY, SECOND } from '../../core/duration.js';
import { randomId } from '../../core/ids.js';
import { isCombined, sharedProject, type Message, type WatcherEvent } from '../../core/message.js';
import { stamp } from '../../core/time.js';
import { groupBy, isFilled } from '../../core/values.js';
import type { Home } from '../../home/home.js';
import { renderCouldNotCheck } from '../../messages/could-not-check.js';
import { renderEvents, type RenderOptions } from '../../messages/events.js';
import type { RenderedMessage } from '../../messages/rendered.js';
import { isAtWork } from '../../services/detached-logs.js';
import { FAILURES_JOURNALLED } from '../../store/compaction.js';
import {
  destinationName,
  LEDGER_CHANNEL,
  type Attempt,
  type Destination,
  type RecordBody,
  type SendFailure,
} from '../../store/journal-records.js';
import {
  mayHaveArrived,
  progressOf,
  type JournalSummary,
  type Progress,
} from '../../store/journal-summary.js';
import type { Journal } from '../../store/journal.js';
import { takeSendLock } from '../../store/lock.js';
import { sleep, steadyNow } from '../../system/timers.js';
import type { Slot } from '../registry/registry.js';
import { asSentNow } from './as-of-now.js';
import { urgentFirst, type Delivery, type EventDelivery, type Hold } from './delivery.js';
import { OpenChannel, withWorkingChannels } from './open-channel.js';
import { doneBecause } from './plan.js';
import { personOf, takesReplies } from './routes.js';

/**
 * Whether a delivery is still owed. This is asked under the lock just before the attempt, since somebody may
 * have run `ack` or `snooze` after the plan was made.
 */
function isStillOwed(
  delivery: Delivery,
  { openEvents, toRemind }: JournalSummary,
  { settings, world }: Home,
): boolean {
  if (delivery.type === 'notice') return true;
  return delivery.events.some(({ id }) => {
    const open = openEvents.get(id);
    return (
      open !== undefined &&
      !open.outdatedBy &&
      !doneBecause(open, delivery.destination, settings) &&
      (delivery.destination.channel === LEDGER_CHANNEL ||
        (toRemind.get(id)?.snoozedUntil ?? 0) <= world.now())
    );
  });
}

/** Describes a hold for the sweep's report, if the hold means that something is wrong. */
function stuckReason({ reason }: Hold, { progress }: Delivery): string | undefined {
  if (reason === 'config') return 'config.toml has a fault';
  if (reason === 'throttled') return 'the service asked us to wait';
  return reason === 'backing_off'
    ? `it will be tried again later (${progress?.lastFailure?.error})`
    : undefined;
}

/** The key of a notice, of which a destination gets only one in a sweep. All of a project's expiries share a key. */
function noticeKeyOf(delivery: Delivery): string | undefined {
  const name = destinationName(delivery.destination);
  if (delivery.type === 'notice') return `${name}\n${delivery.digest}`;
  const [event] = delivery.events;
  return isCombined(event.type) && name !== LEDGER_CHANNEL
    ? `${name}\n${event.type} ${sharedProject(event)}`
    : undefined;
}

const eventKeyOf = ({ destination }: Delivery, { id }: WatcherEvent) =>
  `${destinationName(destination)}\n${id}`;
const eventKeysOf = (delivery: Delivery) =>
  delivery.type === 'events' ? delivery.events.map((event) => eventKeyOf(delivery, event)) : [];

/** If a service asks for a pause no longer than this, the sweep waits and tries again. */
const LONGEST_WAIT = 5 * SECOND;
const MOST_TRIES = 3;

const isSameKind = (a: SendFailure, b: SendFailure | undefined) =>
  b !== undefined && !a.in_doubt === !b.in_doubt && !a.wide === !b.wide;

export interface SendOptions {
  /** A channel whose secrets cannot be read is skipped, and no failure is recorded. */
  skipsUnopened?: boolean;
  /** A message that failed less than this many milliseconds ago is not tried. */
  retriesAfter?: number;
  /** Finds a watcher as it is now, so that a held message can say how things stand. */
  findWatcher?: (id: string) => Slot | undefined;
}

/** Carries out a plan's deliveries, and journals an attempt before each send and its outcome after. */
export class Sends {
  /** The messages that at least one channel took, by id. */
  readonly delivered = new Map<string, Message>();
  /** Why messages were not sent, by destination. Quiet hours do not count as a reason. */
  readonly stuck = new Map<string, string>();
  /** This process holds the sweep lock, and so may write the checkpoint. */
  ownsCheckpoint = false;
  #deadline = Infinity;
  readonly #begun = new Set<string>();
  /** How far each event of a delivery had got when the delivery was planned. */
  readonly #planned = new WeakMap<Delivery, Map<string, string>>();
  /** Each channel's untried deliveries, in order, and the task that is sending them. */
  readonly #queues = new Map<string, { waiting: Delivery[]; work: Promise<void> }>();
  readonly #channels = new Map<string, OpenChannel>();
  /** The ids of notices by digest, so that destinations which get the same notice get it under one id. */
  readonly #noticeIds = new Map<string, string>();

  constructor(
    private readonly home: Home,
    private readonly journal: Journal,
    private readonly options: SendOptions = {},
  ) {}

  /**
   * Sends the deliveries, and returns whether any was new. Each channel's messages go one at a time, so that a
   * crash leaves at most one in doubt, and no channel waits for another. No send starts more than `time`
   * milliseconds from now. Calls may overlap, and nothing is tried twice.
   */
  async run(deliveries: readonly Delivery[], time = Infinity): Promise<boolean> {
    this.#deadline = steadyNow() + time;
    for (const delivery of deliveries)
      if (delivery.state.name === 'hold') this.#noteStuck(delivery, stuckReason(delivery.state, delivery));
    const justFailed = ({ progress }: Delivery) =>
      progress?.lastFailure &&
      Math.abs(this.home.world.now() - progress.lastTriedAt) < (this.options.retriesAfter ?? 0);
    // Later retries are only in the checkpoint, so they are left to the process that may write the checkpoint.
    const isOthers = ({ type, progress }: Delivery) =>
      type === 'events' && !this.ownsCheckpoint && (progress?.failures ?? 0) >= FAILURES_JOURNALLED;
    const fresh = deliveries.flatMap((delivery): Delivery[] => {
      const isDue =
        delivery.state.name === 'send' &&
        (!justFailed(delivery) || 'goesFirst' in delivery) &&
        !isOthers(delivery);
      const key = noticeKeyOf(delivery);
      if (!isDue || (key && this.#begun.has(key))) return [];
      if (key) this.#begun.add(key);
      if (delivery.type === 'notice') return [delivery];
      const events = delivery.events.filter((event) => !this.#begun.has(eventKeyOf(delivery, event)));
      if (!isFilled(events)) return [];
      const rest = { ...delivery, events };
      this.#planned.set(rest, new Map(events.map(({ id }) => [id, this.#triesOf(id, delivery.destination)])));
      return [rest];
    });
    for (const [channel, added] of groupBy(fresh, ({ destination }) => destination.channel)) {
      const { waiting = [], work: before } = this.#queues.get(channel) ?? {};
      // A newer plan may have put an event that still waits its turn into a group.
      const replaced = new Set(waiting.length > 0 ? added.flatMap(eventKeysOf) : []);
      const kept = waiting.splice(0).filter((each) => !eventKeysOf(each).some((key) => replaced.has(key)));
      for (const delivery of kept.concat(added).sort(urgentFirst)) waiting.push(delivery);
      const work = async () => {
        await before;
        for (let next = waiting.shift(); next; next = waiting.shift()) await this.#follow(next);
      };
      this.#queues.set(channel, { waiting, work: work() });
    }
    for (const queue of await this.#allWork()) if (queue.status === 'rejected') throw queue.reason;
    return fresh.length > 0;
  }

  #allWork() {
    return Promise.allSettled(Array.from(this.#queues.values(), ({ work }) => work));
  }

  async close(): Promise<void> {
    await this.#allWork();
    for (const channel of this.#channels.values()) await channel.close();
  }

  async #follow(delivery: Delivery): Promise<void> {
    const { channel: name } = delivery.destination;
    for (const key of eventKeysOf(delivery)) this.#begun.add(key);
    const home = delivery.type === 'notice' ? withWorkingChannels(this.home) : this.home;
    const channel = this.#channels.get(name) ?? (OpenChannel.named(home, name) as OpenChannel);
    this.#channels.set(name, channel);
    if (channel.halted) return this.#noteStuck(delivery, 'the channel is failing');
    if (steadyNow() > this.#deadline) return this.#noteStuck(delivery, 'the sweep ran out of time');
    if (this.options.skipsUnopened && !(await channel.prepare())) return;
    await (delivery.type === 'events'
      ? this.#attemptInTurn(delivery, channel)
      : this.#attempt(delivery, channel));
  }

  /** How far an event's delivery has got, in a form that changes with each attempt and failure. */
  #triesOf(id: string, destination: Destination): string {
    const open = this.journal.summary.openEvents.get(id);
    const { lastTriedAt, failures } = (open && progressOf(open, destination)) ?? {};
    return `${lastTriedAt} ${failures}`;
  }

  /**
   * Sends under the channel's lock, since a sweep, `live`, `notify` and the process beside a job may all want to send
   * the same event. The second process sees in the journal what the first did.
   */
  async #attemptInTurn(planned: EventDelivery, channel: OpenChannel): Promise<void> {
    const { home, journal } = this;
    const { destination } = planned;
    const release = await takeSendLock(home, destination.channel, channel.timeout);
    if (!release) return this.#noteStuck(planned, 'another process is sending to it');
    try {
      journal.catchUp();
      const { openEvents } = journal.summary;
      const [first, ...rest] = planned.events.flatMap(({ id }) => {
        const open = openEvents.get(id);
        return open && !doneBecause(open, destination, home.settings) ? [open] : [];
      });
      if (!first || (await isAtWork(home, destination.channel, sharedProject(first.event)))) return;
      const progress = progressOf(first, destination);
      const tries = this.#planned.get(planned);
      if ([first, ...rest].some(({ event: { id } }) => this.#triesOf(id, destination) !== tries?.get(id)))
        return this.#noteStuck(planned, progress?.lastFailure?.error);
      await this.#attempt(
        { ...planned, progress, events: [first.event, ...rest.map(({ event }) => event)] },
        channel,
      );
    } finally {
      release();
    }
  }

  #noteStuck({ destination }: Delivery, why: string | undefined): void {
    const name = destinationName(destination);
    if (why !== undefined && !this.stuck.has(name)) this.stuck.set(name, why);
  }

  /** Renders a delivery. A message that may have arrived is resent under its earlier id. */
  #render(delivery: Delivery, options?: RenderOptions): RenderedMessage {
    const { progress } = delivery;
    const isSameMessage = delivery.type === 'events' || progress?.digest === delivery.digest;
    const repeated = isSameMessage && mayHaveArrived(progress) ? progress?.message : undefined;
    const possible_repeat = repeated !== undefined;
    if (delivery.type === 'events') {
      const [{ id, at }] = delivery.events;
      const events = delivery.events.map((event) =>
        asSentNow(event, this.journal.summary, this.home, {
          to: delivery.destination,
          find: this.options.findWatcher,
        }),
      );
      return renderEvents(
        { id: repeated ?? id, at, possible_repeat },
        events as typeof delivery.events,
        options,
      );
    }
    const id = this.#noticeIds.get(delivery.digest) ?? randomId('e', 10);
    this.#noticeIds.set(delivery.digest, id);
    const head = { id: repeated ?? id, at: stamp(this.home.world.now()), possible_repeat };
    return renderCouldNotCheck(head, delivery.problems, options?.person);
  }

  async #attempt(delivery: Delivery, channel: OpenChannel, tries = 1): Promise<void> {
    const { destination } = delivery;
    const notice = delivery.type === 'notice' ? delivery : undefined;
    const { settings } = this.home;
    const plain = this.#render(delivery);
    const { message } = plain;
    const events = delivery.type === 'events' ? delivery.events.map(({ id }) => id) : [];
    const excerpts = settings.channels.get(destination.channel)?.excerpts;
    const person = personOf(destination.channel, notice ? withWorkingChannels(this.home) : this.home);
    let rendered = person || excerpts ? this.#render(delivery, { excerpts, person }) : plain;
    if (takesReplies(destination.channel, settings))
      rendered = await (await import('./codes.js')).withCodes(rendered, events, this.journal);
    const send = { ...destination, message: message.id, events, grouping: person && (true as const) };

    const attempt: Attempt = {
      type: 'attempt',
      ...send,
      digest: notice?.digest,
      coded: rendered.codes && true,
    };
    const { journal } = this;
    const { failures = 0, lastFailure } = delivery.progress ?? {};
    // The journal must know under which id a message may have arrived.
    const isAsBefore = !lastFailure?.in_doubt || message.possible_repeat;
    const isRetry = this.ownsCheckpoint && failures >= FAILURES_JOURNALLED && isAsBefore;

    await channel.prepare();
    let isOwed = false;
    await journal.write((summary) => {
      isOwed = isStillOwed(delivery, summary, this.home);
      if (isOwed && isRetry) journal.noteRetry(attempt);
      return isOwed && !isRetry ? [attempt] : [];
    });
    if (!isOwed) return;
    const sent = await channel.send(rendered, destination.recipient);
    if (sent === 'taken') {
      const troubles = notice?.problems.map(({ key }) => key);
      await journal.write(() => [{ type: 'receipt', ...send, troubles }]);
      if (destination.channel !== LEDGER_CHANNEL) this.delivered.set(message.id, message);
      return;
    }
    const retry_at = sent.retry_at && Math.min(sent.retry_at, this.home.world.now() + DAY);
    const failure: RecordBody = { type: 'failure', ...send, ...sent, retry_at };
    if (isRetry && isSameKind(sent, lastFailure)) {
      journal.applyInMemory(failure);
      journal.checkpoint();
    } else await journal.write(() => (isRetry && sent.in_doubt ? [attempt, failure] : [failure]));
    if ('goesFirst' in delivery && !retry_at) channel.halted = false;
    const wait = (retry_at ?? Infinity) - this.home.world.now();
    if (wait > LONGEST_WAIT || tries >= MOST_TRIES || steadyNow() + wait > this.#deadline) {
      this.stuck.set(destinationName(destination), sent.error);
      return;
    }
    await sleep(wait);
    channel.halted = false;
    await this.#attempt({ ...delivery, progress: this.#progressOf(delivery) }, channel, tries + 1);
  }

  #progressOf(delivery: Delivery): Progress | undefined {
    const { notices, openEvents } = this.journal.summary;
    if (delivery.type === 'notice') return notices.get(destinationName(delivery.destination));
    const open = openEvents.get(delivery.events[0].id);
    return open && progressOf(open, delivery.destination);
  }
}
