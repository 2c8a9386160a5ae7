import { digest } from '../core/ids.js';
import { ownerOf, type WatcherEvent } from '../core/message.js';
import { endOf, hasFired, lifeOf, openMaybes, storedLife, type Life } from '../core/phase.js';
import { stamp } from '../core/time.js';
import { mostEvents, textOr } from '../core/watcher.js';
import { stateOf } from '../engine/registry/entry.js';
import { identityOf, type Slot } from '../engine/registry/registry.js';
import type { Home } from '../home/home.js';
import { allRecords } from '../store/journal-file.js';
import { clearedBy, type JournalRecord } from '../store/journal-records.js';

/** Whether an event answers a wait. A late notice, a maybe or a recovery does not. */
export const isAnswer = ({ type }: Pick<WatcherEvent, 'type'>) => type === 'triggered' || type === 'expired';

const hasFiredItsLast = (entry: Slot['entry']) => storedLife(entry).fired >= mostEvents(entry);

const isAtStart = (life: Life) => life.fired === 0 && !endOf(life) && !life.maybes;

/** Whether a watcher can still fire. A watcher that stays active only to report its recovery cannot. */
export const mayFire = ({ watcher }: Slot) => watcher !== undefined && !hasFiredItsLast(watcher.entry);

/**
 * Makes up an event for a watcher that has none in the journal, such as a watcher that a script marked as
 * triggered.
 */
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

/** The events of some watchers, whichever process committed them. Past events come first, and then each new event. */
export class EventQueue {
  readonly waiting: WatcherEvent[] = [];
  /** The latest revision of each watcher that the queue has taken into account. */
  readonly #revisions: Map<string, number>;

  /**
   * With `wantsNews`, an event that was already printed or acknowledged is skipped, if there is or may be a
   * newer event.
   */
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
      if (record.type === 'event' || record.type === 'reopened') cleared.delete(record.event.id);
      if (record.type === 'reopened') {
        // An undo may have turned a trigger back into a maybe.
        const events = past.get(ownerOf(record.event) ?? '');
        events?.splice(0, Infinity, ...events.filter(({ id }) => id !== record.event.id), record.event);
      }
      if (!('watcher' in record) || !record.watcher || this.#isNew(record.watcher, record.mark?.state.rev))
        continue;
      if (record.type === 'event') past.get(record.watcher)?.push(record.event);
      // The watcher was armed anew, so its earlier events are about another question.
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
      // An ended watcher always gives its final event, even a second time. A repeating watcher gives each event once.
      const isSpent = hasFiredItsLast(slot.entry);
      const finalEvent =
        status === 'triggered' || status === 'expired' || isSpent
          ? [
              events.findLast(({ type }) => type === 'triggered' || (type === 'expired' && !isSpent)) ??
                unrecorded(slot, home),
            ]
          : [];
      this.waiting.push(...(hasAnswer ? [] : finalEvent), ...unread);
    }
    const news = this.waiting.filter(({ id }) => !cleared.has(id));
    if (wantsNews && (news.some(isAnswer) || slots.some(mayFire))) this.waiting.splice(0, Infinity, ...news);
  }

  #isNew(id: string, revision = 0): boolean {
    return revision > (this.#revisions.get(id) ?? Infinity);
  }

  readonly onRecord = (record: JournalRecord): void => {
    if (record.type !== 'event' || !record.watcher || !this.#isNew(record.watcher, record.mark?.state.rev))
      return;
    this.#revisions.set(record.watcher, record.mark?.state.rev ?? 0);
    this.waiting.push(record.event);
  };
}
