// Tells an item that a feed has had from a new one. Feeds edit, reorder, renumber and reuse their items.

import { digest } from '../../core/ids.js';
import { groupBy } from '../../core/values.js';
import { timeOf, type RawItem } from './items.js';

/** A move to HTTPS, or another campaign's tag, does not make another item. */
function plainLink(link: string): string {
  return link.replace(/^http:/, 'https:').replace(/[?&]utm_\w+=[^&#]*/g, '');
}

const MOST_COMPARED = 100;

const nameOf = ({ id, link }: RawItem) => id ?? link;

/**
 * The keys that identify an item, of which any one is enough. `namesakes` are the items with its id or, for lack of
 * one, its link. That name alone identifies an item only while no other has it.
 */
function keysOf(item: RawItem, namesakes: readonly RawItem[], isAlone: boolean): string[] {
  const { id, link, title, date, summary } = item;
  const given = nameOf(item);
  const names = given === undefined ? [given] : [given, plainLink(given)];
  const byTitle = names.map((name) => `${name}\n${title ?? summary}`);
  // Some feeds make new ids for all their items when they are rebuilt.
  const whole = id !== undefined && link && title && date ? [`${plainLink(link)}\n${title}\n${date}`] : [];
  const isUnique = given !== undefined && namesakes.length === 1;
  if (isUnique && id !== undefined) return [...names.map(String), ...(whole.length > 0 ? whole : byTitle)];
  // A feed of one item, such as the current version or status, puts each piece of news under the same link.
  const byName = isUnique && !isAlone ? names.map(String) : [];
  const hasOwnDate = date
    ? namesakes.length > MOST_COMPARED || !namesakes.some((other) => other !== item && other.date === date)
    : byName.length > 0;
  const byDate = given !== undefined && hasOwnDate ? names.map((name) => `${name}\n${date}`) : [];
  return [...byTitle, ...byDate, ...byName, ...whole];
}

/** Every key of these items, and the items of which no key is `known`. */
export function identify(
  items: readonly RawItem[],
  known: ReadonlySet<string>,
): { keys: string[]; unknown: RawItem[] } {
  const byName = groupBy(items, (item) => nameOf(item) ?? '');
  const keys = new Set<string>();
  const unknown = new Set<RawItem>();
  for (const item of items) {
    const own = keysOf(item, byName.get(nameOf(item) ?? '') ?? [], byName.size === 1).map((key) =>
      digest(key),
    );
    if (!keys.has(own[0] as string) && !own.some((key) => known.has(key))) unknown.add(item);
    for (const key of own) keys.add(key);
  }
  // If a known name now has several items and none of them is recognised, the oldest is the one that had it before.
  for (const [name, namesakes] of byName)
    if (
      name !== '' &&
      namesakes.length > 1 &&
      known.has(digest(name)) &&
      namesakes.every((each) => unknown.has(each))
    )
      unknown.delete(namesakes.reduce((a, b) => ((timeOf(b) ?? 0) <= (timeOf(a) ?? 0) ? b : a)));
  return { keys: [...keys], unknown: [...unknown] };
}
