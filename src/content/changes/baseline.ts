import type { Difference } from '../../core/change.js';
import { hopeless } from '../../core/errors.js';
import { digest } from '../../core/ids.js';
import type { Maybe } from '../../core/phase.js';
import { cut, oneLine } from '../../core/text.js';
import type { Instant } from '../../core/time.js';
import { canonicalJson, type JsonObject } from '../../core/values.js';
import { Secrets } from '../../secrets/secrets.js';
import type { Home } from '../../home/home.js';
import { hasKeptText, keptText, type KeptText } from '../../store/kept-texts.js';
import { tasks } from '../threads/tasks.js';
import { comparedLines, FRAME, leavesNoText, linesOf, withoutFrameMarks, type Rules } from './lines.js';

// This file gives the answer of a `changed` watcher, for pages and commands alike.

/**
 * What a `changed` watcher compares with. The digest of the raw text shows whether anything changed, and the
 * text shows what. Only known secrets are hidden in that text, since a guess must not hide a change.
 */
export interface Baseline extends KeptText {
  digest: string;
  /** The version of the text extraction that produced the text. */
  reading: number;
  /** The config's comparison keys when the text was read. */
  keys?: JsonObject;
  /** For `only_new`: the digests of the lines that the text has had. */
  known?: KeptText;
}

/** A text, as it was read under some comparison keys. */
export interface ExtractedText {
  text: string;
  keys: JsonObject;
  rules: Rules;
  /** The version of the text extraction. */
  version: number;
  /** The text without what only this version of the extraction gives, such as links. */
  bare?: string;
}

export interface Comparison {
  yes: boolean;
  fresh?: boolean;
  seen: string;
  memory: Baseline;
  data?: { change: string };
  change?: Difference;
  maybes?: Maybe[];
}

interface Surroundings {
  home: Home;
  signal: AbortSignal;
  now: Instant;
}

const MOST_KNOWN = 50_000;
/** Texts this short are compared in less time than a thread takes to start. */
const SHORT_TEXT = 8000;

/** The start of a text on one line, so that the user can see what was read. */
export function preview(text: string, secrets: Secrets): string {
  const lines = withoutFrameMarks(text.replace(new RegExp(`^${FRAME}.*`, 'gm'), ''));
  // Recognising secrets is slow, so only the start is searched, unless hiding has left too little of the start.
  const start = secrets.redact(secrets.redactKnown(lines).slice(0, 16_000)).trimStart();
  const safe = lines.length > 16_000 && start.length < 8000 ? secrets.redact(lines).trimStart() : start;
  return cut(oneLine(safe.slice(0, 2000)), 200) || 'nothing';
}

export function baselineOf(
  { text, keys, rules, version }: ExtractedText,
  before: Baseline | undefined,
  home: Home,
): Baseline {
  const shown = home.secrets.redactKnown(text);
  const baseline = { digest: digest(text), reading: version, keys, unsavedText: shown };
  if (!rules.only_new) return baseline;
  const current = comparedLines(shown, rules).flatMap((line) => (line === undefined ? [] : digest(line)));
  const earlier = linesOf((before?.known && keptText(home, before.known)) ?? '');
  return {
    ...baseline,
    known: { unsavedText: [...new Set([...current, ...earlier])].slice(0, MOST_KNOWN).join('\n') },
  };
}

/** Compares a text with the baseline. The answer is yes unless every difference is minor. */
export async function differenceFrom(
  before: Baseline,
  { text, rules }: ExtractedText,
  what: string,
  { home, signal, now }: Surroundings,
): Promise<Omit<Comparison, 'memory'>> {
  const [kept, shown] = [keptText(home, before), home.secrets.redactKnown(text)];
  const changed = (how: string) => ({ yes: true, fresh: true, seen: `${what} changed ${how}` });
  if (kept === undefined) return changed('in a way that cannot be shown, since its earlier text is lost');
  if (kept === shown) return changed('in a secret, which is not shown');
  const known = before.known && keptText(home, before.known);
  const comparing = { before: kept, after: shown, rules, known };
  const size = kept.length + shown.length;
  const { lines, lessons, how } =
    size < SHORT_TEXT && rules.match === undefined
      ? await tasks.compare(comparing)
      : await (await import('../threads/offload.js')).offload('compare', comparing, signal, size);
  const change = {
    id: digest(`${before.digest} ${digest(text)} ${now}`),
    minor: lines.every(({ minor }) => minor),
    lines,
    lessons,
  };
  return change.minor
    ? { yes: false, seen: `${what} had only a minor change: ${preview(text, home.secrets)}`, change }
    : { ...changed(how), data: { change: change.id }, change };
}

const withoutSpaces = (text: string) => text.replace(/\s+/g, '');

/** A baseline from another version of the extraction is compared once, and a difference is only a maybe. */
async function afterUpgrade(
  before: Baseline,
  extracted: ExtractedText,
  what: string,
  surroundings: Surroundings,
) {
  const { home } = surroundings;
  const { bare = extracted.text } = extracted;
  const kept = keptText(home, before);
  const agrees =
    digest(bare) === before.digest ||
    withoutSpaces(kept ?? '\0') === withoutSpaces(home.secrets.redactKnown(bare));
  if (agrees) return undefined;
  const whole = { ...extracted, text: bare, rules: { whole_page: true } };
  const { seen, data, change } = await differenceFrom(before, whole, what, surroundings);
  const why = 'watchers has been upgraded, and may only be reading the same thing in another way';
  return { yes: false, seen, change, maybes: [{ key: `reading ${extracted.version}`, seen, why, data }] };
}

/**
 * Gives the answer of a `changed` watcher. If the comparison keys were edited, the text is compared once under the
 * former keys, which `read` is given, so that a change that was pending is told.
 */
export async function answerToChange(
  what: string,
  current: ExtractedText,
  read: (keys: JsonObject) => Promise<ExtractedText> | ExtractedText,
  before: Baseline | undefined,
  surroundings: Surroundings,
): Promise<Comparison> {
  const { home } = surroundings;
  const start = preview(current.text, home.secrets);
  const hasNewKeys = canonicalJson(before?.keys ?? {}) !== canonicalJson(current.keys);
  if ((!before || hasNewKeys) && leavesNoText(current.text, current.rules))
    throw hopeless('no_text', `ignore leaves no text of ${what}`, 'Leave less out.');
  const unchanged = { yes: false, seen: `${what} is unchanged: ${start}` };
  const isSame = ({ text }: ExtractedText) => digest(text) === before?.digest;
  if (before?.reading === current.version && !hasNewKeys && isSame(current) && hasKeptText(home, before))
    return { ...unchanged, memory: before };
  const memory = baselineOf(current, before, home);
  if (!before) return { yes: false, seen: `${what} is noted, to compare with: ${start}`, memory };
  const extracted = hasNewKeys ? await read(before.keys ?? {}) : current;
  if (isSame(extracted)) return { ...unchanged, memory };
  const compared = before.reading === current.version ? differenceFrom : afterUpgrade;
  return { ...((await compared(before, extracted, what, surroundings)) ?? unchanged), memory };
}
