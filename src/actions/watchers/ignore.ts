import { leavesNoText, noiseFrom } from '../../content/changes/lines.js';
import { piecesOf } from '../../content/changes/words.js';
import type { ChangedLine, KeptChange } from '../../core/change.js';
import { UserError } from '../../core/errors.js';
import { hasEnded } from '../../core/phase.js';
import type { Ignored } from '../../core/reports.js';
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

/** The words with which a line began both before and after its other words changed, such as "Tip of the day". */
function steadyStartOf(line: ChangedLine): string | undefined {
  const [first] = piecesOf(line);
  const words =
    first && !first.mark && noiseFrom(line).length > 1 ? /^\P{N}*\p{L}/u.exec(first.text)?.[0] : undefined;
  return words?.includes(' ') && words.length <= 60 ? words : undefined;
}

function requireSomeText(entry: StoredEntry, noise: string[], home: Home): void {
  if (noise.length > MOST_NOISE)
    throw new UserError(
      `That would be over ${MOST_NOISE} lines of noise. Watch one part instead: watchers edit ${entry.id} --pick WORDS`,
    );
  const text = keptText(home, stateOf(entry)?.memory ?? {});
  if (text !== undefined && leavesNoText(text, { ...entry.config, noise }))
    throw new UserError(
      `That change is all that ${entry.id} reads, so nothing would be left to watch.${hasEnded(entry) ? ` To go on: watchers renew ${entry.id}` : ''}`,
    );
}

function warningsOfLearning({ lines }: KeptChange, learnt: string[], entry: Entry, home: Home): string[] {
  const prices = learnt.some((line) => /\p{Sc} ?#|# ?(\p{Sc}|[A-Z]{3}\b)/u.test(line))
    ? ['That change was of a price, so no change of that price will be told, however large.']
    : [];
  const ignored = (entry.config.ignore ?? []) as string[];
  const advice = lines
    .flatMap((line) => (line.minor ? [] : (steadyStartOf(line) ?? [])))
    .slice(0, 3)
    .map(
      (words) =>
        `If that line has other words each time, leave it out for good: ${commandFor(home, 'edit', entry.id, ...[...ignored, words].flatMap((each) => ['--ignore', each]))}`,
    );
  return [...prices, ...advice];
}

/**
 * Says that a change was noise: its lines are minor from now on, and its trigger no longer counts. `name` is the
 * event's id, or names a watcher to mean its last change that counted.
 */
export const ignore = defineAction<{ name: string }, Ignored>({
  async prepare(state, { name }) {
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
    const lines = new Set(change.lines.filter(({ minor }) => !minor).flatMap(noiseFrom));
    const learnt = [...lines].filter((line) => !known.includes(line));
    // A change that was ignored before must not give an event back again, least of all that of a later change.
    const isNews = learnt.length > 0 || (slot.entry.status === 'triggered' && change === counted.at(-1));
    const input = new TypedInput(home, undefined);
    const revise: Revising = (entry) => {
      requireSomeText(entry, (entry.config.noise = [...known, ...learnt]), home);
      if (entry.status === 'triggered' && (timeIfValid(entry.expires_at) ?? 0) <= input.now)
        entry.expires_at = input.defaultExpiry(DEFAULT_LIFE);
      return { type: 'ignored' };
    };
    const drafts = isNews ? [await revisedDraft(slot.entry, input, revise)] : [];
    await takeFirstLooks(registry, drafts, { check: false });
    return (transaction) => {
      store(transaction.registry, drafts);
      clearEvents(transaction, [trigger.id]);
      const [
        stored = { entry: publicEntry(slot.entry) as Entry, created: false, first_look: null, warnings: [] },
      ] = drafts.map((draft) => revisionReport(draft, transaction.registry));
      return {
        ...stored,
        learnt,
        warnings: [...stored.warnings, ...warningsOfLearning(change, learnt, stored.entry, home)],
      };
    };
  },
  words: ({ entry }) => `Ignored a change of ${titlesOf([entry])}`,
  isUndoable: () => true,
});
