import { parseFeed } from 'feedsmith';
import { DomUtils, parseDocument } from 'htmlparser2';
import { visibleText } from '../html/page-text.js';

export interface RawItem {
  id?: string;
  title?: string;
  link?: string;
  /** Where to send a reader if there is no `link`. It is no part of the item's identity. */
  otherLink?: string;
  date?: string;
  summary?: string;
  bases?: (string | undefined)[];
}

function parsedItems(source: string): RawItem[] {
  const parsed = parseFeed(source);
  if (parsed.format === 'json')
    return (parsed.feed.items ?? []).map((item) => ({
      id: item.id,
      title: item.title,
      link: item.url ?? item.external_url,
      otherLink: item.id,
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
      otherLink: entry.id,
      date: entry.published ?? entry.updated,
      summary: entry.summary?.value ?? entry.content?.value,
      bases: [parsed.feed.xml?.base, entry.xml?.base],
    }));
  if (parsed.format === 'rdf')
    return (parsed.feed.items ?? []).map(({ rdf, title, link, dc, description }) => ({
      id: rdf?.about,
      title,
      link,
      otherLink: rdf?.about,
      date: dc?.dates?.[0],
      summary: description,
    }));
  return (parsed.feed.items ?? []).map(
    ({ guid, title, link, enclosures, pubDate, dc, description, content, atom }) => ({
      id: guid?.value,
      title,
      link: link ?? (/^https?:/.test(guid?.value ?? '') ? guid?.value : enclosures?.[0]?.url),
      otherLink: atom?.links?.[0]?.href,
      date: pubDate ?? dc?.dates?.[0],
      summary: description ?? content?.encoded,
    }),
  );
}

export function timeOf({ date = '' }: RawItem): number | undefined {
  return Date.parse(date) || undefined;
}

const ITEM = /^(\w+:)?(item|entry)$/;
const ITEM_TAG = /<(?:\w+:)?(?:item|entry)[\s>]/g;
const ENVELOPES = {
  item: (inside: string) => `<rss version="2.0"><channel><title>Feed</title>${inside}</channel></rss>`,
  entry: (inside: string) => `<feed xmlns="http://www.w3.org/2005/Atom"><title>Feed</title>${inside}</feed>`,
};

/** Finds the items at any depth, since a tag that is left open takes all that follows it for its own content. */
function salvagedItems(source: string): RawItem[] {
  const document = parseDocument(source, { xmlMode: true, decodeEntities: false });
  const elements = DomUtils.findAll(({ name }) => ITEM.test(name), document.children);
  for (const element of elements) DomUtils.removeElement(element);
  const name = elements[0]?.name.endsWith('entry') ? 'entry' : 'item';
  const markup = elements.map((element) => {
    element.name = name;
    return DomUtils.getOuterHTML(element, { xmlMode: true, decodeEntities: false });
  });
  return elements.length > 0 ? parsedItems(ENVELOPES[name](markup.join(''))) : [];
}

const EMPTY_FEED = /<rss\b[^>]*>\s*<channel\b/;

function attempted(read: () => RawItem[]): RawItem[] | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Undefined if the source is no feed, or has items that cannot be read. */
export function itemsOf(source: string): RawItem[] | undefined {
  const items = attempted(() => parsedItems(source));
  const tags = /^\s*</.test(source)
    ? source.replace(/<!\[CDATA\[[^]*?(\]\]>|$)|<!--[^]*?(-->|$)/g, '').match(ITEM_TAG)
    : null;
  // The parser refuses a feed that has neither items nor a title, which is only empty.
  if (!tags) return items ?? (EMPTY_FEED.test(source) ? [] : undefined);
  if ((items?.length ?? 0) >= tags.length) return items;
  if (!items && !/<(\w+:)?(rss|feed|RDF|entry)[\s>]/.test(source)) return undefined;
  const salvaged = attempted(() => salvagedItems(source)) ?? [];
  const most = salvaged.length > (items?.length ?? 0) ? salvaged : items;
  return most?.length ? most : undefined;
}
