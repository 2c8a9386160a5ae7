import { leavesNoText, noiseFrom } from '../../content/changes/lines.js';
import { piecesOf } from '../../content/changes/words.js';
import type { ChangedLine } from '../../core/change.js';
import { UserError } from '../../core/errors.js';
import { hasEnded } from '../../core/phase.js';
import type { Ignored } from '../../core/reports.js';
import { timeIfValid } from '../../core/time.js';
import type { StoredEntry } from '../../core/watcher.js';
import { stateOf, type LooseEntry } from '../../engine/registry/entry.js';
import { State } from '../../engine/registry/state.js';
import { DEFAULT_LIFE } from '../../kinds/defaults.js';
import { changesOf } from '../../store/changes.js';
import { commandFor, type Home } from '../../home/home.js';
import { allRecords } from '../../store/journal-file.js';
import { keptText } from '../../store/kept-texts.js';
import { ack } from '../events/ack.js';
import { changeNamed, noLongerKept } from '../../views/diff.js';
import { revise, type ByReply } from './revise.js';

const MOST_NOISE = 1000;

/** Finds the trigger that told of a change. */
function triggerOf(change: string, { files }: Home): string | undefined {
  for (const record of allRecords(files.journal, ['event']))
    if (
      record.type === 'event' &&
      record.event.type === 'triggered' &&
      record.event.watchers[0]?.data.change === change
    )
      return record.event.id;
  return undefined;
}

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

/**
 * Says that a change was noise: its lines are minor from now on, and its trigger no longer counts. `name` is the
 * event's id, or names a watcher to mean its last change that counted.
 */
export async function ignore(
  home: Home,
  name: string,
  byReply?: (learnt: string[]) => ByReply,
): Promise<Ignored> {
  const { slot, id } = changeNamed(name, new State(home).read());
  const change = changesOf(home, stateOf(slot.entry)).findLast((each) => (id ? each.id === id : !each.minor));
  if (!change)
    throw id ? noLongerKept(name) : new UserError(`${slot.id} has no change to ignore.`, { field: 'id' });
  const trigger = triggerOf(change.id, home);
  if (!trigger)
    throw new UserError(
      `That change was only a maybe, and ${slot.id} goes on. To clear it: watchers ack ${slot.id}`,
      { field: 'id' },
    );
  const lines = new Set(change.lines.filter(({ minor }) => !minor).flatMap(noiseFrom));
  const known = (entry: LooseEntry) => (entry.config?.noise ?? []) as string[];
  const learnt = [...lines].filter((line) => !known(slot.entry).includes(line));
  const stored = await revise(home, slot.id, undefined, {
    type: 'renewed',
    check: false,
    byReply: byReply?.(learnt),
    change(entry, _registry, input) {
      const noise = [...new Set([...known(entry), ...lines])];
      // The same change must not give its event back twice.
      if (noise.length === known(entry).length && entry.status !== 'triggered')
        return Promise.resolve({ type: 'edited', at: input.now });
      requireSomeText(entry, noise, home);
      entry.config.noise = noise;
      if (entry.status === 'triggered' && (timeIfValid(entry.expires_at) ?? 0) <= input.now)
        entry.expires_at = input.defaultExpiry(DEFAULT_LIFE);
      return Promise.resolve({ type: 'ignored' });
    },
  });
  if (!byReply) await ack(home, trigger);
  const prices = learnt.some((line) => /\p{Sc} ?#|# ?(\p{Sc}|[A-Z]{3}\b)/u.test(line))
    ? ['That change was of a price, so no change of that price will be told, however large.']
    : [];
  const hints = change.lines.flatMap((line) => (line.minor ? [] : (steadyStartOf(line) ?? [])));
  const advice = hints
    .slice(0, 3)
    .map(
      (words) =>
        `If that line has other words each time, leave it out for good: ${commandFor(home, 'edit', slot.id, ...[...((stored.entry.config.ignore ?? []) as string[]), words].flatMap((each) => ['--ignore', each]))}`,
    );
  return { ...stored, learnt, warnings: [...stored.warnings, ...prices, ...advice] };
}
