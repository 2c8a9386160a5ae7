import { isObject, own } from '../../core/values.js';
import { expectedEvery, questionDigest, type StoredEntry } from '../../core/watcher.js';
import { factsOf, kindOf } from '../../kinds/table.js';

type Question = Partial<Pick<StoredEntry, 'kind' | 'config' | 'expect_every' | '_state'>>;

/** A digest that changes when the watcher's question does. Keys that say only how to check are left out. */
export function fingerprint(entry: Question): string {
  const { config } = entry;
  // Asking whether something has stopped is another question than whether it has come, however long the wait.
  const kind = expectedEvery(entry) === undefined ? entry.kind : [entry.kind, 'stopped'];
  const fields = kindOf(entry)?.fields ?? {};
  const comparing = factsOf(entry).comparisonKeys;
  const isTuning = (key: string) => own(fields, key)?.isTuning ?? comparing?.includes(key);
  if (!isObject(config) || !Object.keys(config).some(isTuning)) return questionDigest(kind, config);
  return questionDigest(kind, Object.fromEntries(Object.entries(config).filter(([key]) => !isTuning(key))));
}

/** Whether the entry now asks another question than the one that its memory belongs to. */
export function asksAnother(entry: Question): boolean {
  const stored = entry._state?.def;
  return stored !== undefined && stored !== fingerprint(entry);
}
