import { searchEach, shownLine } from '../../content/matching/lines.js';
import { MINUTE } from '../../core/duration.js';
import type { Problem } from '../../core/errors.js';
import { digest } from '../../core/ids.js';
import { plain } from '../../core/text.js';
import { steadyNow } from '../../system/timers.js';
import type { FoundFile } from '../files/find-files.js';
import type { Answer, Context } from '../kind.js';
import { CHUNK_BYTES, isGzipped } from './bytes.js';
import { isUntouched, type Place, placeAt, type Stretch } from './cursor.js';
import { asProblem, type Doubt, type Doubts, otherEncoding, tooLong } from './doubts.js';
import { type Lines, linesOf } from './lines.js';

export type LogContext = Pick<
  Context,
  'home' | 'now' | 'signal' | 'shared' | 'timeout' | 'arming' | 'isThorough' | 'armedAt' | 'lastCheckedAt'
>;

/** With this many found a check stops reading, and the next carries on. */
const ENOUGH_LINES = 1000;
/** A last line that has stood so long with no newline is taken to be whole. */
const QUIET = MINUTE;

const LETTER_OUTSIDE_ASCII = /(?!\p{ASCII})\p{L}/u;

/** A level that is pasted from the log, such as "[ERROR]", would match nearly every line. */
function bracketWarning(match: string): string | undefined {
  const word = /(?<!\\)\[([A-Za-z]{4,})\](?![*+{])/.exec(match)?.[1];
  return (
    word &&
    `In a pattern, [${word}] stands for any one of these letters. For the word in brackets, write \\[${word}\\].`
  );
}

/** One check's reading of one or more files, and what it has found in them. */
export class LogSearch {
  /** It stopped before the end of what there is. */
  more = false;
  readonly doubts: Doubt[] = [];
  /** The logs that were written anew. */
  readonly rewritten = new Set<string>();
  readonly #found: { file: string; line: string }[] = [];
  #unended: string | undefined;
  #problem: Problem | undefined;
  #garbled: Doubt | undefined;
  readonly #stopAt: number;

  constructor(
    private readonly pattern: string,
    readonly context: LogContext,
  ) {
    // A backlog that is too long for one check must still get shorter with each.
    this.#stopAt = steadyNow() + context.timeout / 2;
  }

  /** Reads to the end, or until the check has had enough. `isRotated` says that the log has gone on in another file. */
  async read(stretch: Stretch, { isRotated }: { isRotated: boolean }): Promise<Place> {
    const { file, from } = stretch;
    if (from && from.unendedSince === undefined && isUntouched(stretch, from)) return from;
    let offset = from?.offset ?? 0;
    let counted = from?.counted;
    let unendedSince: number | undefined;
    for await (const lines of linesOf(file, offset)) {
      const { text, end, isEnded, isCut } = lines;
      if (counted && digest(text.slice(0, counted.length)) !== counted.digest) counted = undefined;
      const matching = await this.#matching(text, counted ? 1 : 0);
      if (isCut && !isEnded && !isRotated && matching.length === 0) {
        this.#problem = asProblem(tooLong(stretch, offset));
        return { ...(await placeAt(stretch, offset, { isEnd: false })), counted };
      }
      if (isCut && (isEnded || isRotated)) this.doubts.push(tooLong(stretch, offset));
      if (!isEnded) {
        if (matching.length === 0 || !this.#isNew(stretch, end)) break;
        unendedSince = this.#waitsSince(stretch);
        if (unendedSince !== undefined) {
          this.#unended = `the last line of ${file} matches, but has not been ended: ${matching[0]}`;
          break;
        }
      }
      this.#noteEncoding(file, lines);
      for (const line of matching) this.#found.push({ file, line });
      counted = isEnded ? undefined : { length: text.length, digest: digest(text) };
      if (!isEnded) break;
      offset = end;
      this.more = this.#found.length >= ENOUGH_LINES || steadyNow() > this.#stopAt;
      if (this.more) break;
    }
    return { ...(await placeAt(stretch, offset, { isEnd: !this.more })), unendedSince, counted };
  }

  /** Looks at the end of what a log had before the watcher was armed, only to warn of its encoding. */
  async sample({ file, stats }: FoundFile): Promise<void> {
    if (!LETTER_OUTSIDE_ASCII.test(this.pattern) || isGzipped(file)) return;
    // The first piece only finds the start of a line, as it may begin in the middle of a letter.
    const start = Math.max(0, stats.size - 2 * CHUNK_BYTES);
    let isWhole = start === 0;
    for await (const lines of linesOf(file, start)) {
      if (isWhole) this.#noteEncoding(file, lines);
      if (lines.end >= stats.size) break;
      isWhole = true;
    }
  }

  /** `path` names the log; left out, it is the file of the first match. */
  answer<Memory>(
    cursors: Memory,
    { last: earlier, told = [] }: Doubts = {},
    otherwise: string,
    path?: string,
  ): Answer<Memory & { doubts?: Doubts }> {
    const [first] = this.#found;
    if (this.#problem && !first) throw this.#problem;
    const garbled = this.#garbled;
    // Beside a trigger, a word on how the log is always kept would only be noise.
    const doubts = [...(garbled && !this.context.arming ? [garbled] : []), ...this.doubts].filter(
      ({ isHabit }) => !(isHabit && first),
    );
    const reportOnce = doubts.filter(({ isHabit, category }) => !isHabit || !told.includes(category));
    const habits = new Set([
      ...told,
      ...doubts.flatMap(({ isHabit, category }) => (isHabit ? category : [])),
    ]);
    const last = doubts.at(-1)?.detail ?? (first ? undefined : earlier);
    const common = {
      memory: { ...cursors, ...((last || habits.size > 0) && { doubts: { last, told: [...habits] } }) },
      more: this.more,
      reportOnce,
      warning: garbled ? `${garbled.detail}. ${garbled.fix}` : bracketWarning(this.pattern),
    };
    if (!first) {
      const seen = last ? `${otherwise}, but ${last}` : otherwise;
      return { yes: false, seen, nearMiss: this.#unended ?? last, ...common };
    }
    const lines = this.#found.map(({ line }) => line);
    const data = { path: path ?? first.file, line: first.line, lines };
    const notes = [...this.rewritten]
      .filter((log) => this.#found.some(({ file }) => file === log))
      .map((log) => `(${log} was written anew, so it was read from its start)`);
    return { yes: true, fresh: true, seen: [...lines, ...notes].join('\n'), data, ...common };
  }

  /** A last line with no newline may have been there, as it is, when the watcher was armed. */
  #isNew({ stats, from }: Stretch, end: number): boolean {
    if (!from || from.unendedSince !== undefined) return true;
    return from.size === undefined ? stats.mtimeMs >= this.context.armedAt : from.size !== end;
  }

  /** Since when a last line with no newline has stood as it is; undefined once that is long enough. */
  #waitsSince(stretch: Stretch): number | undefined {
    const { file, stats, from } = stretch;
    const { now } = this.context;
    if (isGzipped(file)) return undefined;
    if (from?.unendedSince === undefined || !isUntouched(stretch, from)) return now;
    return now - Math.min(stats.mtimeMs, from.unendedSince) < QUIET ? from.unendedSince : undefined;
  }

  #noteEncoding(file: string, { isGarbled }: Lines): void {
    if (isGarbled && LETTER_OUTSIDE_ASCII.test(this.pattern)) this.#garbled ??= otherEncoding(file);
  }

  async #matching(text: string, linesToSkip: number): Promise<string[]> {
    const { home, signal } = this.context;
    // A carriage return ends no line: a progress bar is one line until its newline.
    const lines = plain(text.replace(/\r(?=\n|$)/g, '').replaceAll('\r', ' ')).split('\n');
    const places = await searchEach(this.pattern, lines, signal);
    return places.flatMap((at, index) =>
      at === -1 || index < linesToSkip
        ? []
        : [shownLine(lines[index] ?? '', at, (line) => home.secrets.redact(line))],
    );
  }
}
