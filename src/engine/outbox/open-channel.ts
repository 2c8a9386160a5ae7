import type { Channel, Collected, Later, Sender, Sent } from '../../channels/channel.js';
import { channels } from '../../channels/table.js';
import { parseDuration, SECOND } from '../../core/duration.js';
import { explain, Problem } from '../../core/errors.js';
import { cut, oneLine } from '../../core/text.js';
import type { ChannelSettings } from '../../home/config.js';
import type { Home } from '../../home/home.js';
import type { RenderedMessage } from '../../messages/rendered.js';
import { LEDGER_CHANNEL } from '../../store/journal-records.js';
import { NetworkFailure } from '../../system/network-failure.js';
import { sleep, steadyNow, withDeadline } from '../../system/timers.js';
import { ledgerNotes } from './ledger-notes.js';
import { settingsOf } from './routes.js';

const DEFAULT_TIMEOUT = 20 * SECOND;
const MOST_DOUBTS_IN_A_ROW = 3;

/** A channel in use, with what every channel gets: a deadline, pacing, and errors that hold no secret. */
export class OpenChannel {
  /**
   * The channel is down or throttling. Trying its other messages now would only cost time, or leave more of
   * them in doubt.
   */
  halted = false;
  #sender: Promise<Sender> | undefined;
  #lastSentAt = -Infinity;
  #doubtsInARow = 0;

  private constructor(
    private readonly home: Home,
    private readonly table: string,
    private readonly channel: Channel,
    private readonly config: ChannelSettings,
  ) {}

  /** Returns the named channel, or undefined if the config has no usable channel of that name. */
  static named(home: Home, name: string): OpenChannel | undefined {
    const config = settingsOf(name, home.settings);
    const channel = config && (config.type === 'ledger' ? ledgerNotes : channels[config.type]);
    return (
      channel &&
      new OpenChannel(home, name === LEDGER_CHANNEL ? 'ledger' : `channels.${name}`, channel, config)
    );
  }

  get timeout(): number {
    return this.config.timeout === undefined ? DEFAULT_TIMEOUT : parseDuration(this.config.timeout);
  }

  #open(): Promise<Sender> {
    return (this.#sender ??= (async () => this.channel.open(this.config, this.home, this.table))());
  }

  /**
   * Opens the channel and waits out its pacing before the attempt is journalled, so that a crash meanwhile
   * leaves no message in doubt. Returns whether the channel could be opened.
   */
  async prepare(): Promise<boolean> {
    const isOpen = await this.#open().then(
      () => true,
      () => false,
    );
    const pause = this.#lastSentAt + (this.channel.pace ?? 0) - steadyNow();
    if (pause > 0) await sleep(pause);
    return isOpen;
  }

  async send(rendered: RenderedMessage, recipient?: string): Promise<Sent> {
    await this.prepare();
    const late = (): Sent => ({ error: 'no answer in time', in_doubt: true, wide: true });
    const sent = await this.#open()
      .then((sender) =>
        withDeadline(this.timeout, (signal) => sender.send(rendered, recipient, signal), late),
      )
      .catch((error: unknown): Sent => ({ error: explain(error), wide: true, lasting: true }));
    this.#lastSentAt = steadyNow();
    this.#doubtsInARow = sent !== 'taken' && sent.in_doubt ? this.#doubtsInARow + 1 : 0;
    if (sent === 'taken') return sent;
    this.halted = Boolean(sent.wide || sent.retry_at) || this.#doubtsInARow >= MOST_DOUBTS_IN_A_ROW;
    return { ...sent, error: cut(oneLine(this.home.secrets.redact(sent.error)), 400) };
  }

  /** Reads the channel's secrets and logs in, where possible, without sending anything. */
  async verify(): Promise<void> {
    const sender = await this.#open();
    await withDeadline(
      this.timeout,
      (signal) => sender.verify?.(signal),
      () => {
        throw new Problem('timeout', 'no answer in time', `Check the host and port of ${this.table}.`);
      },
    );
  }

  /** Asks a server about its later deliveries. */
  async later<T>(ask: (later: Later, signal: AbortSignal) => Promise<T>): Promise<T> {
    const { later } = await this.#open();
    return withDeadline(
      this.timeout,
      (signal) => ask(later as Later, signal),
      () => {
        throw new NetworkFailure('silent', this.table);
      },
    );
  }

  collect(cursor: unknown, isOurs: (code: string) => boolean, { isPeek = false } = {}): Promise<Collected> {
    const { home, table, channel, config } = this;
    const over = new AbortController();
    const collect = (signal: AbortSignal) =>
      channel.collect?.(config, {
        home,
        table,
        cursor,
        isOurs,
        isPeek,
        timeout: this.timeout,
        signal: AbortSignal.any([signal, over.signal]),
      }) ?? { replies: [], cursor };
    return withDeadline<Collected>(this.timeout, collect, () => {
      throw new Problem('timeout', 'no answer in time', `Check ${table}.replies.`);
    }).finally(() => over.abort());
  }

  async close(): Promise<void> {
    await this.#sender?.then(
      (sender) => sender.close?.(),
      () => {},
    );
  }
}

/**
 * Switches to the last good config if the present config has no working channel, so that a notice can still be
 * sent.
 */
export function withWorkingChannels(home: Home): Home {
  return { ...home, settings: home.settings.lastGood ?? home.settings };
}
