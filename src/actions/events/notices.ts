import type { Home } from '../../home/home.js';
import { allRecords } from '../../store/journal-file.js';

/** The renewable watchers of the expiry notice that has this id, or undefined if there is no such notice. */
export function watchersInNotice({ files }: Home, id: string): string[] | undefined {
  if (!id.startsWith('e-')) return undefined;
  const expiries = new Map<string, string>();
  const named = new Set([id]);
  for (const record of allRecords(files.journal, ['event', 'attempt'])) {
    if (record.type === 'attempt' && record.events.includes(id))
      for (const event of record.events) named.add(event);
    if (
      record.type === 'event' &&
      record.event.type === 'expired' &&
      record.event.renewable &&
      record.watcher
    )
      expiries.set(record.event.id, record.watcher);
  }
  const watchers = [...named].flatMap((event) => expiries.get(event) ?? []);
  return watchers.length > 0 ? watchers : undefined;
}
