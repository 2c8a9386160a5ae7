import { parseFeed } from 'feedsmith';
import { digest } from '../core/ids.js';
import { cut, oneLine } from '../core/text.js';
import { type Body, decode } from './decode.js';
import { visibleText } from './html/page-text.js';

export interface FeedItem {
  title: string;
  link?: string;
  at?: number;
  /** The item's title and summary, if the request has `needsText`. */
  text?: string;
}

export interface FeedRequest {
  body: Body;
  url: string;
  /** The `keys` of earlier readings, joined by spaces. Without known keys, only items dated after `since` are new. */
  known?: string;
  since?: number;
  needsText?: boolean;
}

export type FeedReading =
  | { lack: 'not_feed' | 'cut_off' }
  | { lack?: undefined; count: number; keys: string[]; newest?: FeedItem; fresh: FeedItem[] };

interface RawItem {
  id?: string;
  title?: string;
  link?: string;
  date?: string;
  summary?: string;
  bases?: (string | undefined)[];
}

function itemsOf(source: string): RawItem[] {
  const parsed = parseFeed(source);
  if (parsed.format === 'json')
    return (parsed.feed.items ?? []).map((item) => ({
      id: item.id,
      title: item.title,
      link: item.url ?? item.external_url,
      date: item.date_published,
      summary: item.summary ?? item.content_text ?? item.content_html,
    }));
  if (parsed.format === 'atom')
    return (parsed.feed.entries ?? []).map((entry) => ({
      id: entry.id,
      title: /html/.test(entry.title?.type ?? '')
        ? visibleText(entry.title?.value ?? '')
        : entry.title?.value,
      link: (entry.links?.find(({ rel = 'alternate' }) => rel === 'alternate') ?? entry.links?.[0])?.href,
      date: entry.published ?? entry.updated,
      summary: entry.summary?.value ?? entry.content?.value,
      bases: [parsed.feed.xml?.base, entry.xml?.base],
    }));
  if (parsed.format === 'rdf')
    return (parsed.feed.items ?? []).map(({ rdf, title, link, dc, description }) => ({
      id: rdf?.about,
      title,
      link,
      date: dc?.dates?.[0],
      summary: description,
    }));
  return (parsed.feed.items ?? []).map(
    ({ guid, title, link, enclosures, pubDate, dc, description, content }) => ({
      id: guid?.value,
      title,
      link: link ?? (/^https?:/.test(guid?.value ?? '') ? guid?.value : enclosures?.[0]?.url),
      date: pubDate ?? dc?.dates?.[0],
      summary: description ?? content?.encoded,
    }),
  );
}

/** Normalises a link, so that a move to HTTPS or a different `utm_` tag does not make an item look new. */
function plainLink(link: string): string {
  return link.replace(/^http:/, 'https:').replace(/[?&]utm_\w+=[^&#]*/g, '');
}

/**
 * Gives the keys that identify an item. The item is known if any of its keys is known. An item with no id
 * stays known when its title or its date is corrected. If both differ it is new, even when all items share
 * one link.
 */
function keysOf({ id, link, title, date, summary }: RawItem, uses: Map<unknown, number>): string[] {
  const given = id ?? link;
  const isUnique = given !== undefined && uses.get(given) === 1;
  const keysFor = (name: string | undefined) => {
    if (id !== undefined && isUnique) return [`${name}`];
    const byTitle = `${name}\n${title ?? summary}`;
    // In a feed of one undated item, such as the current version, only a new title shows that there is news.
    const isToldByName = name !== undefined && (date ?? (isUnique && uses.size > 1));
    return isToldByName ? [byTitle, `${name}\n${date}`] : [byTitle];
  };
  // Some feeds make new ids for all their items when they are rebuilt.
  const whole = id !== undefined && link && title && date ? [`${plainLink(link)}\n${title}\n${date}`] : [];
  return [...new Set([...keysFor(given), ...keysFor(given && plainLink(given)), ...whole])].map((key) =>
    digest(key),
  );
}

function timeOf({ date = '' }: RawItem): number | undefined {
  return Date.parse(date) || undefined;
}

function itemOf(raw: RawItem, { url, needsText }: FeedRequest): FeedItem {
  const summary = raw.title && !needsText ? '' : visibleText(raw.summary ?? '');
  const resolve = (base: string, next = '') => (URL.canParse(next, base) ? new URL(next, base).href : base);
  return {
    title: cut(oneLine(raw.title ?? summary), 2000) || 'An item with no title',
    link: raw.link && [...(raw.bases ?? []), raw.link].reduce<string>(resolve, url),
    at: timeOf(raw),
    text: needsText ? `${raw.title ?? ''}\n${summary}` : undefined,
  };
}

export function readFeed(request: FeedRequest): FeedReading {
  const { source } = decode(request.body);
  if (/^\s*(<\?xml[^>]*>\s*)?<(!doctype )?html/i.test(source)) return { lack: 'not_feed' };
  // The parser would accept a feed that is cut off between items, and the missing items would later seem new.
  const root = /^\s*</.test(source) && /<((?:\w+:)?(?:rss|feed|RDF))[\s>]/.exec(source)?.[1];
  if (root && !source.includes(`</${root}`)) return { lack: 'cut_off' };
  let items: RawItem[];
  try {
    items = itemsOf(source);
  } catch {
    return { lack: 'not_feed' };
  }
  const uses = new Map<unknown, number>();
  for (const { id, link } of items) uses.set(id ?? link, (uses.get(id ?? link) ?? 0) + 1);
  const known = new Set(request.known?.split(' '));
  const keys = new Set<string>();
  const fresh = items.filter((item) => {
    const own = keysOf(item, uses);
    const isRepeat = keys.has(own[0] as string);
    for (const key of own) keys.add(key);
    if (request.known === undefined) return (timeOf(item) ?? 0) > (request.since ?? Infinity);
    return !isRepeat && !own.some((key) => known.has(key));
  });
  const [first] = items;
  const newest = first && items.reduce((a, b) => ((timeOf(b) ?? 0) > (timeOf(a) ?? 0) ? b : a), first);
  return {
    count: items.length,
    keys: [...keys],
    newest: newest && itemOf(newest, request),
    fresh: fresh.map((item) => itemOf(item, request)),
  };
}
