import { MINUTE, SECOND } from '../core/duration.js';
import { messageOf } from '../core/errors.js';
import { safeLine } from '../engine/checking/presentable.js';
import type { Home } from '../home/home.js';
import { steadyNow, WakeableSleep } from '../system/timers.js';

// This file keeps the connections open by which `live` hears of mail and replies. They only wake it, and read nothing.

const FIRST_PAUSE = SECOND;
const LONGEST_PAUSE = 5 * MINUTE;

export interface Source {
  /** The source's table in the config, such as "mail.main". */
  table: string;
  hold(signal: AbortSignal, onNews: () => void): Promise<void>;
  onNews: () => void;
}

export class Connections {
  /** The tables of the sources whose connection stands. */
  readonly connected = new Set<string>();
  readonly #kept = new Map<string, AbortController>();

  constructor(
    private readonly home: Home,
    private readonly onChange: (line: string) => void,
  ) {}

  /** Connects to the sources that are new, and leaves those that are no longer wanted. */
  keep(sources: readonly Source[]): void {
    for (const [table, stop] of this.#kept) {
      if (sources.some((source) => source.table === table)) continue;
      stop.abort();
      this.#kept.delete(table);
    }
    for (const source of sources.filter(({ table }) => !this.#kept.has(table))) {
      const stop = new AbortController();
      this.#kept.set(source.table, stop);
      void this.#holdOn(source, stop.signal);
    }
  }

  async #holdOn(source: Source, signal: AbortSignal): Promise<void> {
    const { table } = source;
    const sleeper = new WakeableSleep();
    signal.addEventListener('abort', sleeper.wake);
    for (let pause = FIRST_PAUSE, isFirst = true; !signal.aborted; isFirst = false) {
      const start = steadyNow();
      const onNews = () => {
        if (signal.aborted) return;
        if (!this.connected.has(table) && this.connected.add(table)) this.onChange(`${table} is connected`);
        source.onNews();
      };
      this.home.secrets.forget();
      const why = await source.hold(signal, onNews).then(() => 'the server closed the connection', messageOf);
      if ((this.connected.delete(table) || isFirst) && !signal.aborted)
        this.onChange(
          `${table} is not connected, and is read at its usual pace: ${safeLine(why, this.home)}`,
        );
      // Only a connection that lasted ends the back-off, since a server may take each login and then close.
      if (steadyNow() - start > MINUTE) pause = FIRST_PAUSE;
      await sleeper.take(pause);
      pause = Math.min(LONGEST_PAUSE, 2 * pause);
    }
  }
}
