import { cut, oneLine } from '../../core/text.js';
import { decode, type Body } from '../decode.js';
import { titleIn, visibleText } from '../html/page-text.js';
import { identify } from './identity.js';
import { itemsOf, timeOf, type RawItem } from './items.js';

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
  /** The `keys` of earlier checks, joined by spaces. Without known keys, only items dated after `since` are new. */
  known?: string;
  since?: number;
  needsText?: boolean;
}

export type FeedFindings =
  | { lack: 'not_feed' | 'cut_off' }
  | { lack?: undefined; name: string; count: number; keys: string[]; newest?: FeedItem; fresh: FeedItem[] };

function itemOf(raw: RawItem, { url, needsText }: FeedRequest): FeedItem {
  const summary = raw.title && !needsText ? '' : visibleText(raw.summary ?? '');
  const link = raw.link ?? (/^https?:/.test(raw.otherLink ?? '') ? raw.otherLink : undefined);
  const resolve = (base: string, next = '') => (URL.canParse(next, base) ? new URL(next, base).href : base);
  return {
    title: cut(oneLine(raw.title ?? summary), 2000) || 'An item with no title',
    link: link && [...(raw.bases ?? []), link].reduce<string>(resolve, url),
    at: timeOf(raw),
    text: needsText ? `${raw.title ?? ''}\n${summary}` : undefined,
  };
}

export function readFeed(request: FeedRequest): FeedFindings {
  const { source } = decode(request.body);
  if (/^\s*(<\?xml[^>]*>\s*)?<(!doctype )?html/i.test(source)) return { lack: 'not_feed' };
  // The parser would accept a feed that is cut off between items, and the missing items would later seem new.
  const root = /^\s*</.test(source) && /<((?:\w+:)?(?:rss|feed|RDF))[\s>]/.exec(source)?.[1];
  if (root && !source.includes(`</${root}`)) return { lack: 'cut_off' };
  const items = itemsOf(source);
  if (!items) return { lack: 'not_feed' };
  const { known, since = Infinity } = request;
  const { keys, unknown } = identify(items, new Set(known?.split(' ')));
  const fresh = known === undefined ? unknown.filter((item) => (timeOf(item) ?? 0) > since) : unknown;
  const [first] = items;
  const newest = first && items.reduce((a, b) => ((timeOf(b) ?? 0) > (timeOf(a) ?? 0) ? b : a), first);
  return {
    name: root ? titleIn(source.split(/<(?:item|entry)[\s>]/, 1)[0] ?? '') : '',
    count: items.length,
    keys,
    newest: newest && itemOf(newest, request),
    fresh: fresh.map((item) => itemOf(item, request)),
  };
}
