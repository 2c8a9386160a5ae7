import { setImmediate as nextTurn, setTimeout } from 'node:timers/promises';
import { collectPings, pingTopic } from '../channels/ntfy/pings.js';
import { holdTopic } from '../channels/ntfy/taps.js';
import { channels } from '../channels/table.js';
import { MINUTE, SECOND } from '../core/duration.js';
import { DamagedState, UnwritableState, UserError } from '../core/errors.js';
import type { Instant } from '../core/time.js';
import type { Watcher } from '../core/watcher.js';
import { Looks } from '../engine/checking/looks.js';
import { awaitingUnless } from '../engine/lifecycle/supersede.js';
import { noteThrottling, throttledUntil } from '../engine/outbox/holds.js';
import { takesReplies } from '../engine/outbox/routes.js';
import type { Slot } from '../engine/registry/registry.js';
import { State } from '../engine/registry/state.js';
import type { Home } from '../home/home.js';
import { accountName } from '../kinds/mail/account.js';
import { eventLine } from '../messages/one-line.js';
import { readCursor } from '../store/cursors.js';
import { heldWatchers } from '../store/holds.js';
import type { JournalRecord } from '../store/journal-records.js';
import { noteLive, RENEW_NOTE_EVERY } from '../store/live-note.js';
import { waitForLock } from '../store/lock.js';
import { signatureOf } from '../system/disk.js';
import { FileWatches } from '../system/file-watches.js';
import { packageSignature, signalOfParent, START_AGAIN, startAgain } from '../system/restart.js';
import { settledWithin, sleep, steadyNow, WakeableSleep } from '../system/timers.js';
import { Connections, type Source } from './connections.js';
import { Rounds } from './rounds.js';
import { tick } from './tick.js';

// `live` runs the sweep's own steps in a loop, with wake-ups. It keeps no state of its own, so it may be killed at any time.

const SHORTEST_CADENCE = 10 * SECOND;
const LONGEST_SLEEP = 5 * SECOND;
/** A longer gap between two turns of the loop means that the machine slept, and that its connections are dead. */
const SLEPT = 30 * SECOND;
/** Each check of mail is a login, which providers ration. */
const BETWEEN_MAIL_CHECKS = SECOND;
const TIME_TO_FINISH = 3 * SECOND;
/** `status` holds the lock for a moment to test it. */
const TIME_TO_LOCK = 300;

/** Runs under one config, until that changes or the machine has slept. */
class Session {
  readonly #state: State;
  readonly #sleeper = new WakeableSleep();
  readonly #looks: Looks;
  readonly #rounds: Rounds;
  readonly #connections: Connections;
  readonly #watches = new FileWatches(this.#sleeper.wake);
  #watchers: Watcher[] = [];
  #notedAt = -Infinity;
  #readAllAt = steadyNow();
  #fault: string | undefined;

  constructor(
    private readonly home: Home,
    private readonly log: (line: string) => void,
  ) {
    const { wake } = this.#sleeper;
    this.#state = new State(home);
    this.#looks = new Looks(this.#state, wake, { shortest: SHORTEST_CADENCE, carriesOn: true });
    this.#rounds = new Rounds(home, wake, log);
    this.#connections = new Connections(home, (line) => {
      log(line);
      this.#notedAt = -Infinity;
      wake();
    });
  }

  async run(signal: AbortSignal, isOutdated: () => boolean): Promise<void> {
    const { world, files } = this.home;
    signal.addEventListener('abort', this.#sleeper.wake);
    try {
      for (let turnAt = world.now(); !signal.aborted && !isOutdated();) {
        if (world.now() - turnAt > SLEPT || world.now() < turnAt - SECOND)
          return this.log('The clock has jumped, as after a sleep. Catching up.');
        turnAt = world.now();
        this.#sleeper.forgetWakes();
        this.#watches.watch([files.registry, files.journal, files.config]);
        const nextLook = await this.#look();
        const nextRound = this.#rounds.startDue({ isChecking: this.#looks.isBusy });
        await this.#sleeper.take(Math.min(LONGEST_SLEEP, Math.min(nextLook, nextRound) - world.now()));
        // Under a flood of events the sleep ends at once, and signals would never be handled.
        await nextTurn();
      }
    } finally {
      signal.removeEventListener('abort', this.#sleeper.wake);
      this.#watches.close();
      this.#connections.keep([]);
      // A send that is cut off here has been journalled, and goes again as a possible repeat.
      await settledWithin(Promise.all([this.#looks.close(), this.#rounds.ended()]), TIME_TO_FINISH);
    }
  }

  /** Saves and starts checks. State that is damaged or cannot be saved stops the checks, and the rounds report that. */
  async #look(): Promise<Instant> {
    try {
      this.#state.journal.catchUp();
      this.#state.journal.listener ??= (record) => this.#onRecord(record);
      const waitedOn = await heldWatchers(this.home);
      const covers = ({ id, watcher }: Slot) => watcher !== undefined && !waitedOn.has(id);
      const { registry } = await tick(this.#state, { covers, looks: this.#looks });
      this.#watchers = registry.slots.filter(covers).flatMap(({ watcher }) => watcher ?? []);
      for (const { unless } of awaitingUnless(this.#state.journal.summary))
        this.#looks.pacerOf(unless.id)?.want(MINUTE);
      this.#keepConnections();
      this.#fault = undefined;
      return this.#looks.startDue(registry, this.#watchers);
    } catch (error) {
      if (!(error instanceof DamagedState || error instanceof UnwritableState)) throw error;
      if (this.#fault !== error.message) this.log((this.#fault = error.message));
      await sleep(SECOND);
      return Infinity;
    }
  }

  #onRecord(record: JournalRecord): void {
    if (record.type === 'event') this.log(eventLine(record.event));
    if (record.type === 'event' || record.type === 'paused') this.#rounds.want();
  }

  #keepConnections(): void {
    const { home } = this;
    const { channels: configured, mail, sweep } = home.settings;
    const mailboxOf = ({ entry, facts }: Watcher) =>
      facts.readsMail ? accountName(entry.config, home.settings) : undefined;
    const repliedTo = (account: string) =>
      [...configured].flatMap(([name, config]) =>
        config?.type === 'email' && config.replies === account ? name : [],
      );
    const watched = new Set(this.#watchers.map(mailboxOf));
    const mailboxes = [...mail].flatMap(([name, account]): Source[] => {
      if (!account || (!watched.has(name) && repliedTo(name).length === 0)) return [];
      return [
        {
          table: `mail.${name}`,
          hold: async (signal, onNews) =>
            (await import('../services/mail/idle.js')).idle(home, name, account, signal, onNews),
          onNews: () => {
            for (const watcher of this.#watchers)
              if (mailboxOf(watcher) === name)
                this.#looks.pacerOf(watcher.entry.id)?.want(BETWEEN_MAIL_CHECKS);
            for (const channel of repliedTo(name)) this.#rounds.wantReplies(channel);
          },
        },
      ];
    });
    const replies = [...configured].flatMap(([name, config]): Source[] => {
      const channel = config && takesReplies(name, home.settings) ? channels[config.type] : undefined;
      const table = `channels.${name}`;
      if (!config || !channel?.hold) return [];
      return [
        {
          table,
          hold: async (signal, onNews) => {
            const { journal } = this.#state;
            const wait = (throttledUntil(journal.summary, name, home.world.now()) ?? 0) - home.world.now();
            if (wait > 0) await setTimeout(wait, undefined, { signal });
            const cursor = () => readCursor(home, name).cursor;
            await channel
              .hold?.(config, { home, table, signal, onNews, cursor })
              .catch(async (error: unknown) => {
                await noteThrottling(journal, name, error);
                throw error;
              });
          },
          onNews: () => this.#rounds.wantReplies(name),
        },
      ];
    });
    const pings: Source = {
      table: 'pings',
      hold: async (signal, onNews) =>
        holdTopic(await pingTopic(home), { home, table: 'pings', signal, onNews }),
      // What is stored wakes the watchers, and their own checks report a failure.
      onNews: () => void collectPings(home, { news: true }).catch(() => {}),
    };
    this.#connections.keep([...mailboxes, ...replies, ...(home.settings.pings ? [pings] : [])]);

    if (steadyNow() - this.#notedAt < RENEW_NOTE_EVERY) return;
    const held = [...configured.keys()].filter((name) => this.#connections.connected.has(`channels.${name}`));
    noteLive(home, held);
    this.#notedAt = steadyNow();
    // Sweeps leave these channels alone, so they are read here at the sweeps' pace, in case a connection has died quietly.
    if (steadyNow() - this.#readAllAt < sweep.every) return;
    this.#readAllAt = steadyNow();
    for (const name of held) this.#rounds.wantReplies(name);
  }
}

/**
 * Stays until `signal` aborts, or the package is replaced, and says whether it was replaced. The home is opened again
 * whenever its config changes.
 */
async function stay(open: () => Home, signal: AbortSignal, log: (line: string) => void): Promise<boolean> {
  const first = open();
  const release = await waitForLock(first, first.files.liveLock, TIME_TO_LOCK);
  if (!release) throw new UserError(`live is already running for ${first.directory}.`);
  const installed = packageSignature();
  const isUpgraded = () => packageSignature() !== installed;
  try {
    log(`Watching ${first.directory}. Ctrl-C ends it.`);
    while (!signal.aborted && !isUpgraded()) {
      const config = signatureOf(first.files.config);
      const hasNewConfig = () => signatureOf(first.files.config) !== config;
      await new Session(open(), log).run(signal, () => hasNewConfig() || isUpgraded());
      if (hasNewConfig()) log('config.toml has changed.');
    }
    return !signal.aborted;
  } finally {
    release();
  }
}

/** Runs `live`, and gives its exit code. */
export async function live(
  open: () => Home,
  signal: AbortSignal,
  log: (line: string) => void,
): Promise<number> {
  const parentsSignal = signalOfParent();
  if (!(await stay(open, parentsSignal ? AbortSignal.any([signal, parentsSignal]) : signal, log))) return 0;
  log('watchers has been replaced, as by an upgrade. Starting again.');
  return parentsSignal ? START_AGAIN : startAgain(signal);
}
