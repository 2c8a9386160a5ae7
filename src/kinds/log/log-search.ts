import { searchEach, shownLine } from '../../content/matching/lines.js';
import { DAY, MINUTE } from '../../core/duration.js';
import type { Problem } from '../../core/errors.js';
import { digest } from '../../core/ids.js';
import type { Maybe } from '../../core/phase.js';
import { plain } from '../../core/text.js';
import { steadyNow } from '../../system/timers.js';
import type { Answer, Context } from '../kind.js';
import { CHUNK_BYTES, isGzipped, type OpenFile, unlessRotated, withOpen } from './bytes.js';
import { isUntouched, placeAt, type Place, type Segment } from './cursor.js';
import { asProblem, otherEncoding, tooLong, type Doubt, type Doubts } from './doubts.js';
import { linesOf, type Lines } from './lines.js';

export type LogContext = Pick<
  Context,
  'home' | 'now' | 'signal' | 'shared' | 'timeout' | 'arming' | 'isThorough' | 'armedAt' | 'lastCheckedAt'
>;

/** A check stops reading once it has found this many matching lines, and the next check carries on. */
const ENOUGH_LINES = 1000;
/** A last line that has no newline is taken to be whole once it has stayed unchanged for this long. */
const QUIET = MINUTE;
const REPEAT_AFTER = 7 * DAY;

const LETTER_OUTSIDE_ASCII = /(?!\p{ASCII})\p{L}/u;

/**
 * Warns of a pasted log level such as "[ERROR]", which as a pattern is a character class and matches nearly
 * every line.
 */
function bracketWarning(match: string): string | undefined {
  const word = /(?<!\\)\[([A-Za-z]{4,})\](?![*+{])/.exec(match)?.[1];
  return (
    word &&
    `In a pattern, [${word}] stands for any one of these letters. For the word in brackets, write \\[${word}\\].`
  );
}

/** One check's search of one or more log files, with the lines that it has found. */
export class LogSearch {
  /** The search stopped before the end of the logs. */
  more = false;
  readonly doubts: Doubt[] = [];
  /** The logs that are read from their start, but may only have been touched. Their lines are maybes. */
  readonly mayBeOld = new Set<string>();
  readonly #maybes = new Map<string, Maybe>();
  readonly #found: { file: string; line: string }[] = [];
  #unended: string | undefined;
  #problem: Problem | undefined;
  #garbled: Doubt | undefined;
  readonly #stopAt: number;

  constructor(
    private readonly pattern: string,
    readonly context: LogContext,
  ) {
    // The search stops at half the timeout, so that each check saves progress through a long backlog.
    this.#stopAt = steadyNow() + context.timeout / 2;
  }

  /**
   * Searches a file to its end, or until the limit on matches or time. `isRotated` says that the log has
   * continued in another file. Gives undefined if the search has stopped before this file. A rotation stops the
   * search too, and the next check finds the file's lines where the rotation has put them.
   */
  async read(segment: Segment, { isRotated }: { isRotated: boolean }): Promise<Place | undefined> {
    const { from } = segment;
    if (this.more) return undefined;
    if (from && from.unendedSince === undefined && isUntouched(segment, from)) return from;
    const foundBefore = this.#found.length;
    const place = await unlessRotated(withOpen(segment, (open) => this.#search(open, isRotated)));
    if (!place) [this.#found.length, this.more] = [foundBefore, true];
    return place;
  }

  async #search(segment: Segment & OpenFile, isRotated: boolean): Promise<Place> {
    const { file, from } = segment;
    let offset = from?.offset ?? 0;
    let counted = from?.counted;
    let unendedSince: number | undefined;
    for await (const lines of linesOf(segment, offset)) {
      const { text, end, isEnded, isCut } = lines;
      if (counted && digest(text.slice(0, counted.length)) !== counted.digest) counted = undefined;
      const matching = await this.#matching(text, counted ? 1 : 0);
      if (isCut && !isEnded && !isRotated && matching.length === 0) {
        this.#problem = asProblem(tooLong(segment, offset));
        return { ...(await placeAt(segment, offset, { isEnd: false })), counted };
      }
      if (isCut && (isEnded || isRotated)) this.doubts.push(tooLong(segment, offset));
      if (!isEnded) {
        if (matching.length === 0 || !this.#isNew(segment, end)) break;
        unendedSince = this.#waitsSince(segment);
        if (unendedSince !== undefined) {
          this.#unended = `the last line of ${file} matches, but has not been ended: ${matching[0]}`;
          break;
        }
      }
      this.#noteEncoding(file, lines);
      for (const line of matching) this.#note(segment, line);
      counted = isEnded ? undefined : { length: text.length, digest: digest(text) };
      if (!isEnded) break;
      offset = end;
      this.more = this.#found.length >= ENOUGH_LINES || steadyNow() > this.#stopAt;
      if (this.more) break;
    }
    return { ...(await placeAt(segment, offset, { isEnd: !this.more })), unendedSince, counted };
  }

  /** Reads the end of what a log held before the watcher was armed, only to warn of its encoding. */
  async sample(open: OpenFile): Promise<void> {
    const { file, stats } = open;
    if (!LETTER_OUTSIDE_ASCII.test(this.pattern) || isGzipped(file)) return;
    // The first chunk is skipped, because it may begin in the middle of a character.
    const start = Math.max(0, stats.size - 2 * CHUNK_BYTES);
    let isWhole = start === 0;
    for await (const lines of linesOf(open, start)) {
      if (isWhole) this.#noteEncoding(file, lines);
      if (lines.end >= stats.size) break;
      isWhole = true;
    }
  }

  /** Makes the check's answer. `path` names the log, and defaults to the file of the first match. */
  answer<Memory>(
    cursors: Memory,
    { last: earlier, told = [], toldAt: times }: Doubts = {},
    otherwise: string,
    path?: string,
  ): Answer<Memory & { doubts?: Doubts }> {
    const [first] = this.#found;
    if (this.#problem && !first) throw this.#problem;
    const garbled = this.#garbled;
    const all = [...(garbled && !this.context.arming ? [garbled] : []), ...this.doubts];
    // When a line matched, a routine doubt is a line of the trigger, since a second message would be noise.
    const doubts = all.filter(({ isRoutine }) => !(isRoutine && (first ?? this.#unended)));
    const { now } = this.context;
    const toldAt = Object.fromEntries(told.map((category) => [category, times?.[category] ?? now]));
    const reportOnce = doubts.filter(({ isRoutine, category, note }) => {
      const at = toldAt[category];
      return !isRoutine || at === undefined || (note && Math.abs(now - at) >= REPEAT_AFTER);
    });
    for (const { isRoutine, category } of reportOnce) if (isRoutine) toldAt[category] = now;
    const routine = Object.keys(toldAt);
    const last = doubts.at(-1)?.detail ?? (first ? undefined : earlier);
    const common = {
      memory: {
        ...cursors,
        ...((last || routine.length > 0) && { doubts: { last, told: routine, toldAt } }),
      },
      more: this.more,
      maybes: [...this.#maybes.values()],
      reportOnce,
      warning: garbled ? `${garbled.detail}. ${garbled.fix}` : bracketWarning(this.pattern),
    };
    if (!first) {
      const seen = last ? `${otherwise}, but ${last}` : otherwise;
      return { yes: false, seen, nearMiss: this.#unended ?? last, ...common };
    }
    const lines = this.#found.map(({ line }) => line);
    const data = { path: path ?? first.file, line: first.line, lines };
    const notes = all.flatMap(({ note }) => (note ? `(${note})` : []));
    return { yes: true, fresh: true, seen: [...lines, ...notes].join('\n'), data, ...common };
  }

  /** Whether a last line with no newline is new. The line may already have been there when the watcher was armed. */
  #isNew({ stats, from }: Segment, end: number): boolean {
    if (!from || from.unendedSince !== undefined) return true;
    return from.size === undefined ? stats.mtimeMs >= this.context.armedAt : from.size !== end;
  }

  /**
   * Since when a last line with no newline has been unchanged. Gives undefined once the line has waited long
   * enough to count.
   */
  #waitsSince(segment: Segment): number | undefined {
    const { file, stats, from } = segment;
    const { now } = this.context;
    if (isGzipped(file)) return undefined;
    if (from?.unendedSince === undefined || !isUntouched(segment, from)) return now;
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
      at === -1 || index < linesToSkip ? [] : [shownLine(lines[index] ?? '', at, home.secrets.redactOutput)],
    );
  }

  #note({ file }: Segment, line: string): void {
    if (!this.mayBeOld.has(file)) return void this.#found.push({ file, line });
    const why = `${file} has a new time but the same text, so it may only have been touched`;
    this.#maybes.set(file, {
      key: digest(`${file}\n${line}`),
      seen: line,
      why,
      data: { path: file, line, lines: [line] },
    });
  }
}
