import { digest } from '../../core/ids.js';
import type { WatcherEvent } from '../../core/message.js';
import { endOf, hasFired, lifeOf, openMaybes, storedLife, type Life } from '../../core/phase.js';
import { stamp } from '../../core/time.js';
import { textOr } from '../../core/watcher.js';
import { stateOf } from '../../engine/registry/entry.js';
import { identityOf, type Slot } from '../../engine/registry/registry.js';
import type { Home } from '../../store/home.js';
import { allRecords } from '../../store/journal-file.js';
import { clearedBy, type JournalRecord } from '../../store/journal-records.js';

/** A late notice, a maybe or a recovery is no answer. */
export const isAnswer = ({ type }: Pick<WatcherEvent, 'type'>) => type === 'triggered' || type === 'expired';

const hasFiredItsLast = (entry: Slot['entry']) => storedLife(entry).fired >= (entry.max_events ?? 1);

const isAtStart = (life: Life) => life.fired === 0 && !endOf(life) && !life.maybes;

/** One that lives on only to tell of its recovery does not. */
export const mayFire = ({ watcher }: Slot) => watcher !== undefined && !hasFiredItsLast(watcher.entry);

/** For a watcher that the journal knows nothing of, such as one that a script marked as triggered. */
function unrecorded(slot: Slot, { world }: Home): WatcherEvent {
  const type = slot.entry.status === 'expired' ? 'expired' : 'triggered';
  const watchers = [{ ...identityOf(slot), seen: `its entry says that it ${type}`, outcome: null, data: {} }];
  return {
    id: `e-${digest(slot.id)}`,
    type,
    at: textOr(slot.entry.last_checked_at, stamp(world.now())),
    watchers,
    to: [],
  };
}

/** The events of some watchers, whichever process committed them: first those that were waiting, then each new one. */
export class EventQueue {
  readonly waiting: WatcherEvent[] = [];
  /** By watcher: the latest revision that has been taken into account. */
  readonly #revisions: Map<string, number>;

  /** With `wantsNews`, an event that somebody has had already is passed over, if there is or may be another. */
  constructor(home: Home, slots: readonly Slot[], { wantsNews }: { wantsNews: boolean }) {
    this.#revisions = new Map(slots.map(({ id, entry }) => [id, stateOf(entry)?.rev ?? 0]));
    const withPast = slots.filter(
      ({ entry }) => hasFired(entry) || entry.status === 'expired' || storedLife(entry).maybes,
    );
    if (withPast.length === 0) return;

    const past = new Map(withPast.map(({ id }) => [id, [] as WatcherEvent[]]));
    const cleared = new Set<string>();
    for (const record of allRecords(home.files.journal)) {
      for (const id of clearedBy(record)) cleared.add(id);
      // A maybe that is confirmed is open again, as a trigger.
      if (record.type === 'event') cleared.delete(record.event.id);
      if (
        !('mark' in record) ||
        !record.mark ||
        !record.watcher ||
        this.#isNew(record.watcher, record.mark.state.rev)
      )
        continue;
      if (record.type === 'event') past.get(record.watcher)?.push(record.event);
      // It was armed anew, so what it said before is about something else.
      else if (isAtStart(storedLife({ _state: record.mark.state }))) past.get(record.watcher)?.splice(0);
    }
    for (const slot of withPast) {
      const { status } = slot.entry;
      const open = new Set(openMaybes(lifeOf(slot.entry)).map(({ id }) => id));
      const events = (past.get(slot.id) ?? []).filter(({ id, type }, index, all) => {
        if (type === 'maybe') return open.has(id);
        return (
          type !== 'expired' ||
          (status === 'expired' && all.slice(index + 1).every((later) => later.type === 'maybe'))
        );
      });
      const unread = events.filter(({ id }) => !cleared.has(id));
      const hasAnswer = unread.some(isAnswer);
      // An ended watcher always has its last word to give. A repeating one gives each event once.
      const isSpent = hasFiredItsLast(slot.entry);
      const lastWord =
        status === 'triggered' || status === 'expired' || isSpent
          ? [
              events.findLast(({ type }) => type === 'triggered' || (type === 'expired' && !isSpent)) ??
                unrecorded(slot, home),
            ]
          : [];
      this.waiting.push(...(hasAnswer ? [] : lastWord), ...unread);
    }
    const news = this.waiting.filter(({ id }) => !cleared.has(id));
    if (wantsNews && (news.some(isAnswer) || slots.some(mayFire))) this.waiting.splice(0, Infinity, ...news);
  }

  #isNew(id: string, revision = 0): boolean {
    return revision > (this.#revisions.get(id) ?? Infinity);
  }

  readonly hear = (record: JournalRecord): void => {
    if (record.type !== 'event' || !record.watcher || !this.#isNew(record.watcher, record.mark?.state.rev))
      return;
    this.#revisions.set(record.watcher, record.mark?.state.rev ?? 0);
    this.waiting.push(record.event);
  };
}
