import type { FeedItem } from '../../content/feeds/read-feed.js';
import { searchEach } from '../../content/matching/lines.js';
import { offload } from '../../content/threads/offload.js';
import { DAY } from '../../core/duration.js';
import { Problem } from '../../core/errors.js';
import { shownUrl } from '../../core/secrets/addresses.js';
import { count, cut } from '../../core/text.js';
import { linkTo } from '../../messages/links.js';
import type { Version } from '../../services/web/fetch.js';
import { placeOf } from '../http/address.js';
import { withPage, type Served } from '../http/get-page.js';
import type { Answer, Context } from '../kind.js';
import type { Config } from './fields.js';

export interface Memory {
  /** The keys of the items seen so far, joined by spaces: first the current items, then the most recently removed. */
  known: string;
  version?: Version;
  /** The `seen` text to repeat while the feed stays at `version`. */
  seen: string;
  /** How many new items did not fit `match`. */
  passedOver?: number;
  /** How many items came that were dated long before the watcher was armed. */
  tooOld?: number;
  /** How often none of the items of the last check was left. */
  gaps?: number;
}

const MOST_ITEMS = 50_000;
const MOST_NAMED = 20;
/** A post may bear the date of its draft, so one that is dated this long before arming still counts. */
const BACKDATING = 30 * DAY;
/** A feed with fewer items may be meant to hold only the latest. */
const LEAST_FOR_GAP = 5;
const FIRST_FEEDS = Date.UTC(1995, 0);

function unreadable(lack: 'not_feed' | 'cut_off', where: string): Problem {
  return lack === 'cut_off'
    ? new Problem(
        'wrong_page',
        `the feed at ${where} is cut off`,
        'If the fault is theirs, the next sweep tries again.',
      )
    : new Problem(
        'wrong_page',
        `${where} is not an RSS, Atom or JSON feed`,
        "Open it in a browser: it may be a login or captcha. To find a page's feed, run: watchers add URL",
      );
}

async function fitting(items: FeedItem[], { match }: Config, signal: AbortSignal): Promise<FeedItem[]> {
  if (match === undefined || items.length === 0) return items;
  const offsets = await searchEach(
    match,
    items.map(({ text = '' }) => text),
    signal,
  );
  return items.filter((_item, index) => offsets[index] !== -1);
}

function notYet(memory: Memory): Answer<Memory> {
  const misses = [
    memory.passedOver && `${count(memory.passedOver, 'new item')} did not match`,
    memory.tooOld &&
      `${count(memory.tooOld, 'item')} came with a date from long before the watcher was armed`,
    memory.gaps && `items may have come and gone unseen, ${count(memory.gaps, 'time')}`,
  ];
  const nearMiss = misses.filter(Boolean).join('; ') || undefined;
  return { yes: false, seen: memory.seen, nearMiss, memory };
}

async function judge(
  { body, url, version }: Served,
  config: Config,
  before: Memory | undefined,
  { home, signal, arming, armedAt }: Context<Config, Memory>,
): Promise<Answer<Memory>> {
  if (!body) return notYet({ ...(before as Memory), version });
  const { redact } = home.secrets;
  const where = shownUrl(new URL(config.url));
  // If the first check failed, no items are known, so only their dates can show which are new.
  const since = arming ? undefined : armedAt;
  const request = { body, url: url.href, known: before?.known, since, needsText: config.match !== undefined };
  const feed = await offload('feed', request, signal, body.bytes.length);
  if (feed.lack) throw unreadable(feed.lack, where);
  if (feed.count > MOST_ITEMS)
    throw new Problem(
      'too_large',
      `${where} has more than the limit of 50,000 items`,
      'Watch a shorter feed.',
    );

  // When a post is withdrawn, an old one slides into the feed. A date near 1970 means that the feed has no real dates.
  const recent = feed.fresh.filter(({ at = 0 }) => at < FIRST_FEEDS || at >= armedAt - BACKDATING);
  const found = await fitting(recent, config, signal);
  const titleOf = ({ title }: FeedItem) => cut(redact(title), 200);
  const present = new Set(feed.keys);
  const departed = (before?.known.split(' ') ?? []).filter((key) => key && !present.has(key));
  const hasGap = departed.length > 0 && feed.count >= LEAST_FOR_GAP && feed.fresh.length === feed.count;
  const memory = {
    known: [...feed.keys, ...departed.slice(0, MOST_ITEMS)].join(' '),
    version,
    seen: `${where} has ${count(feed.count, 'item')}${feed.newest ? `; the newest is: ${titleOf(feed.newest)}` : ''}`,
    passedOver: (before?.passedOver ?? 0) + recent.length - found.length,
    tooOld: (before?.tooOld ?? 0) + feed.fresh.length - recent.length || undefined,
    gaps: (before?.gaps ?? 0) + Number(hasGap) || undefined,
  };
  if (found.length === 0)
    return { ...notYet(memory), named: { place: placeOf(config.url), name: feed.name } };

  const items = found
    .slice(0, MOST_NAMED)
    .map((item) => ({ title: titleOf(item), url: linkTo(item.link, redact) ?? null }));
  const lines = items.map((item) => (item.url ? `${item.title} ${item.url}` : item.title));
  if (found.length > items.length) lines.push(`and ${found.length - items.length} more`);
  if (hasGap) lines.push('Every item is new, so others may have come and gone since the last check.');
  return {
    yes: true,
    fresh: true,
    seen: [`${where} has ${count(found.length, 'new item')}:`, ...lines].join('\n'),
    data: { count: found.length, items },
    url: items[0]?.url ?? undefined,
    memory,
  };
}

export function checkFeed(
  config: Config,
  memory: Memory | undefined,
  context: Context<Config, Memory>,
): Promise<Answer<Memory>> {
  return withPage('feed', { config, memory }, context, (served) => judge(served, config, memory, context));
}
