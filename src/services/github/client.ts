import { DAY, HOUR, MINUTE, SECOND } from '../../core/duration.js';
import { Caveat, Problem } from '../../core/errors.js';
import { cut, oneLine } from '../../core/text.js';
import type { Home } from '../../home/home.js';
import { type HttpResponse, isSuccess, redirectOf, retryAfter } from '../../system/http.js';

/**
 * A cached page of an API response, reused when GitHub answers 304. With a token, a 304 costs none of the
 * rate limit.
 */
interface CachedPage {
  etag?: string;
  next?: string;
  value: unknown;
  shape?: number;
}
export type Cache = Record<string, CachedPage>;

/** The version of the cached values. Raise it when their shape changes, so that older pages are fetched again. */
const SHAPE = 2;
const REQUESTS_AN_HOUR_WITHOUT_TOKEN = 60;
const PER_PAGE = 100;
const MOST_PAGES = 50;
const MOST_REDIRECTS = 5;

function apiUrl({ settings }: Home): string {
  if (!settings.github)
    throw new Problem('config', '[github] has a fault in config.toml', 'Run: watchers doctor');
  return (settings.github.api_url ?? 'https://api.github.com').replace(/\/+$/, '');
}

async function tokenOf({ settings, secrets, world }: Home): Promise<string | undefined> {
  const secret = settings.github?.token ?? (world.env.GH_TOKEN || world.env.GITHUB_TOKEN);
  return secret ? secrets.reveal(secret, 'github.token') : undefined;
}

async function refusal(response: HttpResponse, url: URL, { world }: Home): Promise<Problem> {
  const { status } = response;
  const body = await response.bytes().then(String, () => '');
  const detail =
    `GitHub answered ${status} for ${url.pathname}: ${cut(oneLine(/"message"\s*:\s*"([^"]*)/.exec(body)?.[1] ?? ''), 200)}`.replace(
      /: $/,
      '',
    );
  const now = world.now();
  const asked = retryAfter(response, now);
  const usedUp = response.header('x-ratelimit-remaining') === '0';
  if (status === 429 || (status === 403 && (asked !== undefined || usedUp || /rate limit/i.test(body)))) {
    const reset = usedUp ? Number(response.header('x-ratelimit-reset')) * SECOND : NaN;
    const problem = new Problem(
      'throttled',
      "GitHub's rate limit is reached",
      'It is tried again when GitHub allows. Set github.token, or check less often.',
    );
    return Object.assign(problem, { retryAt: Math.min(asked ?? (reset || now + MINUTE), now + DAY) });
  }
  if (status === 401 || status === 403)
    return new Problem('forbidden', detail, 'Check github.token in config.toml, and what it may read.');
  if (status === 404 || status === 422)
    return new Problem(
      'not_found',
      detail,
      'Check the name. A private repository needs a github.token that may read it.',
    );
  return new Problem('http_status', detail, 'The next sweep tries again.');
}

async function get(
  home: Home,
  first: URL,
  etag: string | undefined,
  signal: AbortSignal,
): Promise<HttpResponse> {
  const token = await tokenOf(home);
  const headers = {
    accept: 'application/vnd.github+json',
    'x-github-api-version': '2022-11-28',
    ...(token && { authorization: `Bearer ${token}` }),
    ...(etag && { 'if-none-match': etag }),
  };
  let url = first;
  for (let hop = 0; hop < MOST_REDIRECTS; hop++) {
    // Links and redirects come from the response, and the token must go only to the configured server.
    if (url.origin !== new URL(apiUrl(home)).origin) break;
    const response = await home.world.request({ url, headers, signal });
    if (isSuccess(response.status) || response.status === 304) return response;
    const moved = redirectOf(response, url);
    if (!moved) throw await refusal(response, url, home);
    response.discard();
    url = moved;
  }
  throw new Problem(
    'redirects',
    `GitHub's answer for ${first.pathname} leads to another server, or in a circle`,
    'Check github.api_url in config.toml.',
  );
}

/** Throws if the token is refused. */
export async function verifyGithub(home: Home, signal: AbortSignal): Promise<Caveat | undefined> {
  (await get(home, new URL(`${apiUrl(home)}/`), undefined, signal)).discard();
  if (!(await tokenOf(home))?.startsWith('github_pat_')) return undefined;
  return new Caveat(
    'a fine-grained token may not read check runs, so checks from apps other than Actions are not seen',
    'Give it read access to Actions and commit statuses, or use a classic token.',
  );
}

/** What the GitHub checks of one round share. */
interface Traffic {
  pages: Map<string, CachedPage>;
  /** The rate-limit problem, once GitHub has said to wait. No check makes another request in this round. */
  throttled?: Problem;
}

/** The check on whose behalf requests are made. */
interface Caller {
  home: Home;
  signal: AbortSignal;
  shared<T>(key: string, make: () => T): T;
}

/** Makes one watcher's requests to GitHub. The watcher stores `cache` for its next check. */
export class Github {
  readonly cache: Cache = {};
  /** Milliseconds to wait before repeating these requests, so that the hourly rate limit lasts. */
  pace = 0;
  readonly #traffic: Traffic;

  constructor(
    private readonly context: Caller,
    private readonly earlier: Cache = {},
  ) {
    this.#traffic = context.shared('github', (): Traffic => ({ pages: new Map() }));
  }

  async hasToken(): Promise<boolean> {
    return (await tokenOf(this.context.home)) !== undefined;
  }

  /**
   * Fetches one object. `pick` reduces the response to what is cached, so it must always be the same for a
   * given path.
   */
  async one<Body, T>(path: string, pick: (body: Body) => T): Promise<T> {
    return (await this.#page(apiUrl(this.context.home) + path, pick)).value as T;
  }

  async all<Body, T>(path: string, pick: (body: Body) => T[]): Promise<T[]> {
    const items: T[] = [];
    let url: string | undefined =
      `${apiUrl(this.context.home)}${path}${path.includes('?') ? '&' : '?'}per_page=${PER_PAGE}`;
    for (let pages = 0; url !== undefined; pages++) {
      if (pages === MOST_PAGES)
        throw new Problem(
          'too_large',
          `${path} has more than ${MOST_PAGES * PER_PAGE} items`,
          'Watch something smaller.',
        );
      const page: CachedPage = await this.#page(url, pick);
      items.push(...(page.value as T[]));
      url = page.next;
    }
    return items;
  }

  async #page<Body>(url: string, pick: (body: Body) => unknown): Promise<CachedPage> {
    const traffic = this.#traffic;
    let page = traffic.pages.get(url);
    if (!page && traffic.throttled) throw traffic.throttled;
    page ??= await this.#fetch(url, pick).catch((error: unknown) => {
      if (error instanceof Problem && error.retryAt) traffic.throttled = error;
      throw error;
    });
    traffic.pages.set(url, page);
    return (this.cache[url] = page);
  }

  async #shareOfAllowance(response: HttpResponse): Promise<number> {
    const hasToken = await this.hasToken();
    // A 304 response is free of the rate limit only with a token.
    if (hasToken && response.status === 304) return 0;
    const remaining = Number(response.header('x-ratelimit-remaining'));
    const untilReset = Number(response.header('x-ratelimit-reset')) * SECOND - this.context.home.world.now();
    if (remaining >= 0 && untilReset > 0) return Math.min(HOUR, untilReset) / Math.max(1, remaining);
    return hasToken ? 0 : HOUR / REQUESTS_AN_HOUR_WITHOUT_TOKEN;
  }

  async #fetch<Body>(url: string, pick: (body: Body) => unknown): Promise<CachedPage> {
    const known = this.earlier[url]?.shape === SHAPE ? this.earlier[url] : undefined;
    // An ETag covers its own page only: a full last page may be unmodified and have gained a successor.
    const mayHaveGrown = Array.isArray(known?.value) && known.value.length >= PER_PAGE && !known.next;
    const response = await get(
      this.context.home,
      new URL(url),
      mayHaveGrown ? undefined : known?.etag,
      this.context.signal,
    );
    this.pace += await this.#shareOfAllowance(response);
    const body = await response.bytes();
    if (response.status === 304 && known) return known;
    try {
      const next = /<([^>]+)>;\s*rel="next"/.exec(response.header('link') ?? '')?.[1];
      return {
        etag: response.header('etag'),
        next,
        value: pick(JSON.parse(body.toString()) as Body),
        shape: SHAPE,
      };
    } catch {
      throw new Problem(
        'wrong_page',
        `the answer for ${new URL(url).pathname} is not GitHub's`,
        'Check github.api_url, and that no proxy or login page stands in between.',
      );
    }
  }
}

/** Throws if a field that every real GitHub response has is missing. */
export function present<T>(value: T | null | undefined): T {
  if (value === undefined || value === null) throw new Error('a field is missing');
  return value;
}
