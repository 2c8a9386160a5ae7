import { plain } from '../core/text.js';
import type { Home } from '../home/home.js';
import { formatJson } from '../core/json.js';
import type { World } from '../system/world.js';

/** What the process's entry point gives to the command line. */
export interface Surroundings {
  world: World;
  /**
   * After this call, a first signal aborts the returned `AbortSignal` instead of ending the process. The abort
   * reason is the exit code.
   */
  interruptions: () => AbortSignal;
}

const ITEMS_PER_PIECE = 100;

/** Yields JSON in pieces, so that the whole text of a long list is never in memory. */
function* jsonInPieces(data: unknown): Generator<string> {
  if (!Array.isArray(data) || data.length <= ITEMS_PER_PIECE) return yield `${formatJson(data)}\n`;
  for (let start = 0; start < data.length; start += ITEMS_PER_PIECE) {
    const items = formatJson(data.slice(start, start + ITEMS_PER_PIECE)).slice('['.length, -'\n]'.length);
    yield `${start === 0 ? '[' : ','}${items}`;
  }
  yield '\n]\n';
}

/** A command's home and its output. Data goes to standard output and remarks to standard error, both as plain text. */
export class Terminal {
  constructor(
    readonly home: Home,
    readonly json: boolean,
    readonly interruptions: () => AbortSignal,
  ) {}

  /** Prints `data` with `--json`, and otherwise the lines for a person. */
  async show(data: unknown, lines: () => string[] | Promise<string[]>): Promise<void> {
    const { world } = this.home;
    if (this.json) {
      for (const piece of jsonInPieces(data)) await world.print(piece);
      return;
    }
    const text = plain((await lines()).join('\n'));
    if (text !== '') await world.print(`${text}\n`);
  }

  remark(line: string): void {
    this.home.world.remark(plain(line));
  }

  warn(warnings: readonly string[]): void {
    for (const warning of warnings) this.remark(`Warning: ${warning}`);
  }
}
