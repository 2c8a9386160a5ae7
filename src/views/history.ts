import { isInboxType, ownerOf, type MessageWatcher } from '../core/message.js';
import type { Entry } from '../core/watcher.js';
import { sharedState } from '../engine/registry/state.js';
import type { Home } from '../home/home.js';
import { JournalIndex } from '../store/journal-index.js';
import { destinationName, type JournalRecord } from '../store/journal-records.js';
import { eventsIn } from '../store/journal-summary.js';
import { journalView } from '../store/journal-view.js';
import { readJournal } from '../store/journal.js';
import { requireNamed } from './names.js';
import { overRuleFor } from './over.js';

export interface HistoryItem {
  at: string;
  type: string;
  /** The watcher's id, or the loop's id for a loop's notice. */
  watcher: string;
  event?: string;
  detail: string;
  entry?: Partial<Entry>;
  data?: MessageWatcher['data'];
}

/** Turns a journal record into history items. `owners` maps each event read so far to its watcher. */
function itemsOf(record: JournalRecord, owners: Map<string, string>): HistoryItem[] {
  const { at } = record;
  const forEvents = (events: string[], type: string, detail: string) =>
    events.flatMap((event) =>
      owners.has(event) ? [{ at, type, watcher: owners.get(event) as string, event, detail }] : [],
    );
  switch (record.type) {
    case 'event': {
      const {
        id,
        type,
        loop,
        watchers: [about],
      } = record.event;
      const watcher = ownerOf(record.event) ?? '';
      if (watcher === '') return [];
      owners.set(id, watcher);
      if (loop && type === 'ledger')
        return [
          {
            at,
            type: record.event.lead === undefined ? 'overdue' : 'due_soon',
            watcher,
            event: id,
            detail: loop.title,
          },
        ];
      return [
        {
          at,
          type,
          watcher,
          event: id,
          detail: [record.event.confirmed && type === 'triggered' && 'confirmed', about?.outcome, about?.seen]
            .filter(Boolean)
            .join('; '),
          data: about?.data,
        },
      ];
    }
    case 'restored':
      for (const event of eventsIn(record)) owners.set(event.id, ownerOf(event) ?? '');
      return [];
    case 'dropped':
      return forEvents(record.events, 'dropped', record.reason);
    case 'reopened':
      return forEvents([record.event.id], 'reopened', '');
    case 'snoozed':
      return forEvents([record.event.id], 'snoozed', `until ${record.until}`);
    case 'receipt':
      return [
        ...forEvents(record.events, 'sent', destinationName(record)),
        ...(record.troubles ?? []).flatMap((key) => {
          const [, watcher, cause = ''] = /^watcher:(.*):(\w+)$/.exec(key) ?? [];
          const detail = `${cause.replaceAll('_', ' ')}; told to ${destinationName(record)}`;
          return watcher ? { at, type: 'could_not_check', watcher, detail } : [];
        }),
      ];
    case 'failure':
      return forEvents(
        record.events,
        record.in_doubt ? 'send_in_doubt' : 'send_refused',
        `${destinationName(record)}: ${record.error}`,
      );
    case 'ack':
    case 'printed':
      return forEvents(record.events, record.type === 'ack' ? 'acknowledged' : 'printed', '');
    default:
      if (!('mark' in record)) return [];
      return [
        {
          at,
          type: record.type,
          watcher: record.watcher,
          detail: record.reason ?? record.entry?.title ?? '',
          entry: record.entry,
        },
      ];
  }
}

const historyIn = journalView(
  () => ({
    owners: new Map<string, string>(),
    items: [] as HistoryItem[],
    whole: 0,
    index: new JournalIndex(),
  }),
  (read, record) => {
    const { owners, items, index } = read;
    // The index is filled here, since reading the journal a second time would take as long again.
    index.apply(record);
    for (const item of itemsOf(record, owners)) items.push(item);
    // An ignore is stored as the steps that it took, which would read as a renewal and an acknowledgement.
    const step = items[read.whole];
    if (record.type === 'action' && record.action === 'ignore' && step)
      items.splice(read.whole, Infinity, {
        at: record.at,
        type: 'ignored',
        watcher: step.watcher,
        detail: 'that change was noise',
      });
    if (!record.more) read.whole = items.length;
  },
);

/** Adds why each event has closed itself, after all else that had happened by then. */
function withClosings(home: Home): HistoryItem[] {
  const { items, index } = historyIn(home.files.journal).view;
  const events = [...index.events.values()];
  const whyOver = overRuleFor(home, readJournal(home).summary, events);
  const closings = events.flatMap((indexed): HistoryItem[] => {
    const { event, clearedBy } = indexed;
    const over = clearedBy || !isInboxType(event.type) ? undefined : whyOver(indexed);
    return over
      ? [{ at: over.at, type: 'closed', watcher: ownerOf(event) ?? '', event: event.id, detail: over.why }]
      : [];
  });
  if (closings.length === 0) return items;
  closings.sort((a, b) => b.at.localeCompare(a.at));
  const all: HistoryItem[] = [];
  for (const item of items) {
    while (closings.length > 0 && String(closings.at(-1)?.at) < item.at)
      all.push(closings.pop() as HistoryItem);
    all.push(item);
  }
  return all.concat(closings.reverse());
}

/** Lists the history, oldest first. `last` keeps only that many of the newest items. */
export function history(home: Home, name?: string, { last = Infinity } = {}): HistoryItem[] {
  const items = withClosings(home);
  const of = (id: string) => items.filter(({ watcher }) => watcher === id);
  const idOf = ({ slot, loop }: ReturnType<typeof requireNamed>) => (slot ?? loop).id;
  const byId = name === undefined ? items : of(name);
  const meant =
    name === undefined || byId.length > 0 ? byId : of(idOf(requireNamed(sharedState(home).read(), name)));
  return meant.slice(Math.max(0, meant.length - last));
}
