import { linesOf } from '../../content/changes/lines.js';
import { coveredLines, wordsOfRule } from '../../content/changes/noise.js';
import { movingPattern } from '../../content/changes/patterns.js';
import { piecesOf } from '../../content/changes/words.js';
import { hasWord } from '../../content/follow/place.js';
import type { ChangedLine, KeptChange } from '../../core/change.js';
import { UserError } from '../../core/errors.js';
import { hasEnded } from '../../core/phase.js';
import type { Ignored } from '../../core/reports.js';
import { count, folded, quoted } from '../../core/text.js';
import { timeIfValid } from '../../core/time.js';
import { publicEntry, type Entry, type StoredEntry } from '../../core/watcher.js';
import { stateOf } from '../../engine/registry/entry.js';
import { commandFor, requireValidConfig, type Home } from '../../home/home.js';
import { DEFAULT_LIFE } from '../../kinds/defaults.js';
import { changesOf } from '../../store/changes.js';
import { keptText } from '../../store/kept-texts.js';
import { changeNamed, noLongerKept } from '../../views/diff.js';
import { lastEvent } from '../../views/events.js';
import { defineAction, titlesOf } from '../action.js';
import { clearEvents } from '../events/clear.js';
import { TypedInput } from '../typed-input.js';
import { revisedDraft, store, takeFirstLooks, type Revising } from './drafts.js';
import { revisionReport } from './warnings.js';

const MOST_NOISE = 1000;

/** The words that a changed line has kept, for `--ignore`, which needs no place. */
function steadyWordsOf(line: ChangedLine): string | undefined {
  const kept = piecesOf(line).flatMap(({ text, mark }) =>
    mark && line.before && line.after ? [] : text.replace(/\d+(?:[.,:]\d+)*/g, '#').trim(),
  );
  const [longest] = kept.filter(hasWord).sort((a, b) => b.length - a.length);
  return longest?.slice(0, 60).replace(/(?<=^.{50,})\s\S*$/, '');
}

/** The rules for each line that counted. A change from before places were kept gives rules with no place. */
function lessonsOf({ lines, lessons }: KeptChange): { line: ChangedLine; rules: string[] }[] {
  return lines
    .filter(({ minor }) => !minor)
    .map((line, index) => {
      const sides = [line.before, line.after].flatMap((text) => text?.trim() || []);
      return {
        line,
        rules: lessons?.[index] ?? [(sides[1] && movingPattern(sides[0] ?? '', sides[1])) || sides].flat(),
      };
    });
}

function requireSomeText(entry: StoredEntry, noise: string[], { lines }: KeptChange, home: Home): void {
  if (noise.length > MOST_NOISE)
    throw new UserError(
      `That would be over ${MOST_NOISE} lines of noise. Watch one part instead: watchers edit ${entry.id} --pick WORDS`,
    );
  const text = linesOf(keptText(home, stateOf(entry)?.memory ?? {}) ?? '');
  // A counter on a picked line may go, since the line's other words still count.
  const keepsWords =
    entry.config.pick !== undefined &&
    noise.some(
      (rule) => /#|\{(date|id)/.test(wordsOfRule(rule)) && hasWord(wordsOfRule(rule).replace(/\{\w+\}/g, '')),
    );
  const [covered] = coveredLines([text.map((line) => line.trim())], noise);
  if (text.length > 0 && lines.length > 0 && covered?.size === text.length && !keepsWords)
    throw new UserError(
      `That change is all that ${entry.id} reads, so nothing would be left to watch.${hasEnded(entry) ? ` To go on: watchers renew ${entry.id}` : ''}`,
    );
}

function warningsOfLearning(
  { learnt, offers }: Pick<Ignored, 'learnt' | 'offers'>,
  unlearnt: number,
  entry: Entry,
  home: Home,
): string[] {
  const ignored = [...((entry.config.ignore ?? []) as string[]), ...offers];
  const how =
    offers.length > 0
      ? ` To leave out every line with those words: ${commandFor(home, 'edit', entry.id, ...ignored.flatMap((each) => ['--ignore', each]))}`
      : '';
  return [
    ...(learnt.some((line) => /\p{Sc} ?#|# ?(\p{Sc}|[A-Z]{3}\b)/u.test(line))
      ? ['That change was of a price, so no change of the price in that place will be told, however large.']
      : []),
    ...(unlearnt > 0
      ? [`${count(unlearnt, 'line')} could not be told from the lines around, and will count again.${how}`]
      : []),
  ];
}

/**
 * Says that a change was noise: its lines are minor from now on, and its trigger no longer counts. `name` is the
 * event's id, or names a watcher to mean its last change that counted. `words` or `lines` choose among its lines.
 */
export const ignore = defineAction<{ name: string; words?: string; lines?: readonly number[] }, Ignored>({
  async prepare(state, { name, words, lines: ticked }) {
    const { home } = state;
    requireValidConfig(home);
    const registry = state.read();
    const { slot, id } = changeNamed(name, registry);
    const counted = changesOf(home, stateOf(slot.entry)).filter((each) => !each.minor || each.id === id);
    const change = counted.findLast((each) => each.id === (id ?? each.id));
    if (!change)
      throw id ? noLongerKept(name) : new UserError(`${slot.id} has no change to ignore.`, { field: 'id' });
    const trigger = lastEvent(
      home,
      ({ type, watchers }) => type === 'triggered' && watchers[0]?.data.change === change.id,
    );
    if (!trigger)
      throw new UserError(
        `That change was only a maybe, and ${slot.id} goes on. To clear it: watchers ack ${slot.id}`,
        { field: 'id' },
      );
    const known = (slot.entry.config?.noise ?? []) as string[];
    const all = lessonsOf(change);
    const chosen = all.filter(
      ({ line: { before, after } }, index) =>
        (ticked?.includes(index) ?? true) &&
        (!words || [before, after].some((text) => folded(text ?? '').includes(folded(words).trim()))),
    );
    if (chosen.length === 0 && all.length > 0)
      throw new UserError(
        words
          ? `No changed line has ${quoted(words)}. See: watchers diff ${name}`
          : 'No line was chosen. Tick those that are noise.',
        { field: 'words' },
      );
    const rules = [...new Set(chosen.flatMap((each) => each.rules))].filter((rule) => !known.includes(rule));
    const unlearnt = chosen.filter((each) => each.rules.length === 0);
    const lesson = {
      learnt: [...new Set(rules.map(wordsOfRule))],
      offers: [...new Set(unlearnt.flatMap(({ line }) => steadyWordsOf(line) ?? []))].slice(0, 3),
    };
    // The lines that were not chosen were a real change, so their message stays.
    const wasNoise = chosen.length === all.length;
    // A change that was ignored before must not give an event back again, least of all that of a later change.
    const isNews = rules.length > 0 || (slot.entry.status === 'triggered' && change === counted.at(-1));
    const input = new TypedInput(home, undefined);
    const revise: Revising = (entry) => {
      requireSomeText(entry, (entry.config.noise = [...known, ...rules]), change, home);
      if (!wasNoise && !hasEnded(entry)) return { type: 'edited', at: input.now };
      if (entry.status === 'triggered' && (timeIfValid(entry.expires_at) ?? 0) <= input.now)
        entry.expires_at = input.defaultExpiry(DEFAULT_LIFE);
      return { type: 'ignored' };
    };
    const drafts = isNews ? [await revisedDraft(slot.entry, input, revise)] : [];
    await takeFirstLooks(registry, drafts, { check: false });
    return (transaction) => {
      store(transaction.registry, drafts);
      if (wasNoise) clearEvents(transaction, [trigger.id]);
      const [
        stored = { entry: publicEntry(slot.entry) as Entry, created: false, first_look: null, warnings: [] },
      ] = drafts.map((draft) => revisionReport(draft, transaction.registry));
      return {
        ...stored,
        ...lesson,
        warnings: [...stored.warnings, ...warningsOfLearning(lesson, unlearnt.length, stored.entry, home)],
      };
    };
  },
  words: ({ entry }) => `Ignored a change of ${titlesOf([entry])}`,
  isUndoable: () => true,
});
