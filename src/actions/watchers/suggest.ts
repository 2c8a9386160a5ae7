import { linesOf } from '../../content/changes/lines.js';
import type { Body } from '../../content/decode.js';
import { amountsIn, choiceFor, linesWith } from '../../content/follow/choose.js';
import { hasWord, LineIndex } from '../../content/follow/place.js';
import { formatPrice } from '../../content/prices/currency.js';
import { SOLD_OUT } from '../../content/prices/written-price.js';
import { read } from '../../content/read.js';
import { offload } from '../../content/threads/offload.js';
import { SECOND } from '../../core/duration.js';
import { explain, Problem, UserError } from '../../core/errors.js';
import type { Suggestion } from '../../core/reports.js';
import { masked } from '../../core/secrets/inline.js';
import { count, cut, oneLine, quoted } from '../../core/text.js';
import type { JsonObject } from '../../core/values.js';
import { commandFor, requireValidConfig, type Home } from '../../home/home.js';
import { linkTo } from '../../messages/links.js';
import { fetchOnce } from '../../services/web/fetch-once.js';
import { parseWebUrl } from '../../system/http.js';
import { NetworkFailure } from '../../system/network-failure.js';
import { withDeadline } from '../../system/timers.js';

export type { Suggestion };

type Idea = Omit<Suggestion, 'command' | 'escalate'> & { next: string };

const TIMEOUT = 30 * SECOND;
/** A page with scripts and less text than this is taken to be rendered by JavaScript. */
const LEAST_TEXT = 200;
const MOST_FEEDS = 3;

const feedIdea = (why: string, config: JsonObject = {}): Idea => ({
  why,
  kind: 'feed',
  config,
  ongoing: true,
  next: 'Read it.',
});

function priceIdeas({
  amount,
  currency,
  inStock,
}: {
  amount?: number;
  currency?: string;
  inStock?: boolean;
}): Idea[] {
  const idea = (why: string, config: JsonObject) => ({ why, kind: 'price', config, next: 'Order it.' });
  const back = inStock === false ? [idea('It is out of stock. When it is back', { in_stock: true })] : [];
  if (amount === undefined) return back;
  const target = Number((amount * 0.9).toPrecision(2));
  return [
    ...back,
    idea(`It costs ${formatPrice(amount, currency)}. When that drops`, { drops: true }),
    idea(`When it costs less than ${formatPrice(target, currency)}`, { below: target }),
  ];
}

async function guessedPriceIdeas(body: Body, signal: AbortSignal): Promise<Idea[]> {
  const guess = await offload('guessPrice', body, signal, body.bytes.length);
  if (!guess) return [];
  const { pick, near } = guess;
  return priceIdeas(guess).map(({ why, config, ...idea }) => ({
    ...idea,
    why: `A guess, since the page has no product data. ${why}`,
    config: { ...config, pick, ...(near && { near }) },
  }));
}

async function ideasFor(body: Body, url: URL, home: Home, signal: AbortSignal): Promise<Idea[]> {
  const request = { body, url: url.href, now: home.world.now() };
  const feed = await offload('feed', request, signal, body.bytes.length);
  if (!feed.lack) {
    const newest = feed.newest ? `, the newest "${cut(home.secrets.redact(feed.newest.title), 100)}"` : '';
    return [feedIdea(`It is a feed of ${count(feed.count, 'item')}${newest}. When it has a new one`)];
  }
  const { offer, feeds } = await offload('price', request, signal, body.bytes.length);
  const announced = [...new Set(feeds)].filter((href) => URL.canParse(href, url.href)).slice(0, MOST_FEEDS);
  const { text } = await read(body, {}, signal);
  const lines = linesOf(text);
  const soldOutAt = lines.findIndex((line) => line.length <= 30 && SOLD_OUT.test(line));
  const soldOut =
    soldOutAt === -1 ? undefined : choiceFor(new LineIndex(lines), soldOutAt, lines[soldOutAt] ?? '');
  const isShell =
    text.length < LEAST_TEXT &&
    offer.amount === undefined &&
    /<script(?![^>]*json)/i.test(Buffer.from(body.bytes).toString('latin1'));
  const setUp = home.settings.browser?.program
    ? ''
    : ', which needs [browser] program (see: watchers doctor)';
  return [
    ...priceIdeas(offer),
    ...(offer.amount === undefined && offer.inStock !== false ? await guessedPriceIdeas(body, signal) : []),
    ...(offer.inStock === undefined && soldOut
      ? [
          {
            why: `It says ${quoted(soldOut.pick)}. When that changes`,
            kind: 'http',
            config: { ...soldOut },
            next: 'Order it.',
          },
        ]
      : []),
    ...announced.map((href) =>
      feedIdea('It has a feed. When that has a new item', { url: new URL(href, url).href }),
    ),
    {
      why: isShell
        ? `Its text is written by JavaScript, so it needs rendering${setUp}. When it changes`
        : 'When it changes',
      kind: 'http',
      config: { changed: true, ...(isShell && { render: true }) },
      ongoing: true,
      next: 'See what changed.',
    },
  ];
}

/** A line of a page's visible text. `repeat` counts the lines above it that are the same. */
export interface PageLine {
  text: string;
  repeat: number;
  /** The line's price, if it has one. */
  amount?: number;
  /** The line has words beside its price, which may be what the user means. */
  hasWords?: boolean;
}

function pageLines(whole: string): PageLine[] {
  const seen = new Map<string, number>();
  return linesOf(whole).map((text) => {
    const repeat = seen.get(text) ?? 0;
    seen.set(text, repeat + 1);
    const [price] = amountsIn(text);
    return { text, repeat, ...(price?.currency && { amount: price.amount, hasWords: hasWord(text) }) };
  });
}

async function look(
  home: Home,
  url: URL,
  signal: AbortSignal,
  wantsLines: boolean,
): Promise<[Idea[], PageLine[]]> {
  try {
    const { body, url: final } = await fetchOnce(home, url, signal);
    const ideas = await ideasFor(body, final, home, signal);
    const isPage = wantsLines && ideas.some(({ kind }) => kind === 'http');
    return [ideas, isPage ? pageLines((await read(body, {}, signal)).text) : []];
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    if (error.category !== 'network' && error.category !== 'http_status')
      throw new UserError(home.secrets.redact(explain(error)));
    return [[{ why: `${error.message}. When it is up`, kind: 'http', config: {}, next: 'Open it.' }], []];
  }
}

function webUrlOf(address: string): URL {
  const url = parseWebUrl(address);
  if (url) return url;
  throw new UserError(
    'That is not a web address. Start it with http:// or https://, and write a space as %20.',
  );
}

/**
 * Reads a URL once, stores nothing, and returns the watchers that fit the page. `escalate` is their next action.
 * With `wantsLines` it also returns the page's visible lines.
 */
export async function lookAt(
  home: Home,
  address: string,
  { escalate, wantsLines = false }: { escalate?: string; wantsLines?: boolean },
): Promise<{ suggestions: Suggestion[]; lines: PageLine[] }> {
  requireValidConfig(home);
  const url = webUrlOf(address);
  home.secrets.hideThoseIn(url.href);
  const { redact } = home.secrets;
  const [ideas, lines] = await withDeadline(
    TIMEOUT,
    (signal) => look(home, url, signal, wantsLines),
    () => {
      throw new UserError(explain(new NetworkFailure('silent', url.host)));
    },
  );
  const suggestions = ideas.map(({ why, kind, config: { url: own = url.href, ...keys }, ongoing, next }) => {
    const target = linkTo(own, (text) => redact(masked(text))) === own ? String(own) : 'URL';
    const flags = Object.entries({
      ...keys,
      ...(ongoing && { ongoing }),
      escalate: escalate ?? next,
    }).flatMap(([key, value]: [string, unknown]) => [
      `--${key === 'escalate' ? 'then' : key.replaceAll('_', '-')}`,
      ...(value === true ? [] : [String(value)]),
    ]);
    return {
      why: oneLine(redact(why)),
      kind,
      config: { url: target, ...keys },
      ...(ongoing && { ongoing }),
      escalate: escalate ?? next,
      command: commandFor(home, 'add', kind, target, ...flags),
    };
  });
  return { suggestions, lines: lines.map((line) => ({ ...line, text: redact(line.text) })) };
}

export async function suggestWatchers(home: Home, address: string, escalate?: string): Promise<Suggestion[]> {
  return (await lookAt(home, address, { escalate })).suggestions;
}

/** The page no longer has a line that it had when it was looked at. */
export class LineGone extends UserError {}

/** Suggests the watcher for one of the lines that `lookAt` gave: for a drop of its price, or else for a change. */
export async function suggestForLine(
  home: Home,
  address: string,
  { text, repeat, amount }: PageLine,
): Promise<Omit<Suggestion, 'why' | 'command'>> {
  const url = webUrlOf(address);
  const signal = AbortSignal.timeout(TIMEOUT);
  const { body } = await fetchOnce(home, url, signal).catch((error: unknown) => {
    throw error instanceof Problem ? new UserError(home.secrets.redact(explain(error))) : error;
  });
  const shown = linesOf((await read(body, {}, signal)).text);
  const at = shown.flatMap((line, index) => (home.secrets.redact(line) === text ? index : []))[repeat];
  if (at === undefined)
    throw new LineGone(`The page no longer shows ${quoted(cut(text, 100))}. Choose again.`);
  let choice =
    amount === undefined
      ? choiceFor(new LineIndex(shown), at, cut(shown[at] ?? '', 200).replace(/\s*\S*…$/, ''))
      : undefined;
  if (amount !== undefined) {
    // A price is read from a text without the prices that are struck out, where its line is the one with the same rank.
    const words = amount.toFixed(2);
    const request = { body, url: url.href, now: home.world.now(), wantsText: true };
    const current = linesOf((await offload('price', request, signal, body.bytes.length)).text);
    const line = linesWith(current, words, true)[linesWith(shown, words, true).indexOf(at)];
    choice = line === undefined ? undefined : choiceFor(new LineIndex(current), line, words, true);
  }
  if (!choice)
    throw new LineGone(
      `${quoted(cut(text, 100))} cannot be told from the lines like it. Choose another line.`,
    );
  const [kind, implied, escalate] =
    amount === undefined
      ? ['http', { changed: true }, 'See what changed.']
      : ['price', { drops: true }, 'Order it.'];
  return { kind, config: { url: url.href, ...choice, ...implied }, escalate };
}
