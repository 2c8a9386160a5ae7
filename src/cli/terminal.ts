import { plain } from '../core/text.js';
import type { Home } from '../store/home.js';
import { formatJson } from '../store/json.js';
import type { World } from '../system/world.js';

/** What `main` gives the command line. */
export interface Surroundings {
  world: World;
  /** From now on a first signal aborts this, with its exit code as the reason, instead of ending the process. */
  interruptions: () => AbortSignal;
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
    const text = this.json ? formatJson(data) : plain((await lines()).join('\n'));
    if (text !== '') await this.home.world.print(`${text}\n`);
  }

  remark(line: string): void {
    this.home.world.remark(plain(line));
  }

  warn(warnings: readonly string[]): void {
    for (const warning of warnings) this.remark(`Warning: ${warning}`);
  }
}
