import type { Browser, CDPSession, Page } from 'playwright-core';
import type { Body } from '../../content/decode.js';
import { holds } from '../../content/matching/words.js';
import { SECOND } from '../../core/duration.js';
import { Problem } from '../../core/errors.js';
import { MAX_RESPONSE_BYTES } from '../../core/limits.js';
import { shownUrl } from '../../core/secrets/addresses.js';
import type { Home } from '../../home/home.js';
import { isSuccess } from '../../system/http.js';
import { NetworkFailure, type NetworkReason } from '../../system/network-failure.js';
import { limiter, sleep, steadyNow, stopClock } from '../../system/timers.js';
import { headersFor } from '../web/fetch.js';
import { refusal } from '../web/refusal.js';
import { launchBrowser, summaryOf } from './launch.js';
import { pageStateScript, SNAPSHOT_SCRIPT, type PageState, type Snapshot } from './page-scripts.js';
import { addHeaders, watchTraffic, type Traffic } from './requests.js';

/** What must be there before a page is read. */
export interface Readiness {
  selector?: string;
  attribute?: string;
  words?: string;
  /** A regular expression over the markup. A match makes the page ready even if the selector picks nothing. */
  markup?: string;
}

interface Rendered {
  body: Body;
  url: URL;
  status: number;
}

const MOST_PAGES = 6;
const VIEWPORT = { width: 800, height: 600 };
const POLL = 75;
/**
 * A page is read once its text and requests have been still for this long. `STILL_UNGUIDED` applies if
 * nothing is awaited.
 */
const STILL = 200;
const STILL_UNGUIDED = 700;
/** The longest wait for a ready page to become still. A page with a clock or a ticker never does. */
const LONGEST_SETTLE = 5 * SECOND;
const PLACEHOLDER = /^$|^.{0,40}\b(loading|please wait)\b.{0,40}$/is;
const FAILURES: [RegExp, NetworkReason][] = [
  [/CONNECTION_REFUSED/, 'refused'],
  [/NAME_NOT_RESOLVED/, 'unknown_host'],
  [/DISCONNECTED/, 'offline'],
  [/CERT|SSL/, 'tls'],
  [/PROXY|TUNNEL/, 'proxy'],
  [/TIMED_OUT|UNREACHABLE/, 'unreachable'],
  [/RESET|CLOSED|EMPTY_RESPONSE/, 'dropped'],
];

function failureOf(text: string, url: URL): Problem {
  // Playwright hides Chromium's code for a refused download behind words of its own.
  const code = text.includes('Download is starting') ? 'ERR_ABORTED' : /ERR_\w+/.exec(text)?.[0];
  if (code)
    return new NetworkFailure(
      FAILURES.find(([codes]) => codes.test(code))?.[1] ?? 'protocol',
      url.host,
      code,
    );
  return new Problem(
    'browser',
    `the browser failed on ${shownUrl(url)}: ${text.replace(/https?:\S+/g, 'it')}`,
    'Run: watchers doctor',
  );
}

/** Runs a script in the page. Playwright's `evaluate` is not used, because it needs `eval`, which a page can replace. */
async function evaluate(session: CDPSession, expression: string): Promise<unknown> {
  const { result, exceptionDetails } = await session.send('Runtime.evaluate', {
    expression,
    returnByValue: true,
  });
  if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
  return result.value;
}

function isThere({ selector, words, markup }: Readiness, state: PageState): boolean {
  if (words !== undefined && !holds({ text: state.whole }, words)) return false;
  if (state.hasMarkup) return true;
  return ((selector ?? markup) === undefined || state.hasSelector) && !PLACEHOLDER.test(state.text);
}

/** Waits until the page is ready, or until `readBy`. Whatever is still missing is reported when the page is read. */
async function settle(
  page: Page,
  session: CDPSession,
  traffic: Traffic,
  readiness: Readiness,
  url: URL,
  readBy: number,
): Promise<void> {
  const still =
    (readiness.selector ?? readiness.words ?? readiness.markup) === undefined ? STILL_UNGUIDED : STILL;
  let [last, movedAt, thereAt]: [PageState | undefined, number, number] = [undefined, steadyNow(), Infinity];
  for (; !page.isClosed() && page.context().browser()?.isConnected(); await sleep(POLL)) {
    // The script fails while the page is navigating to another address.
    const state = (await evaluate(session, pageStateScript(readiness)).catch(() => undefined)) as
      PageState | undefined;
    if (traffic.failure ?? !isSuccess(traffic.document?.status() ?? 200)) return;
    const now = steadyNow();
    if (!state?.isLoaded || state.text !== last?.text || traffic.pending.size > 0) movedAt = now;
    last = state;
    thereAt = state && isThere(readiness, state) ? Math.min(thereAt, now) : Infinity;
    if (thereAt <= now && (now - movedAt >= still || now - thereAt >= LONGEST_SETTLE)) return;
    if (now < readBy) continue;
    if (thereAt > now && state?.text && PLACEHOLDER.test(state.text))
      throw new Problem(
        'timeout',
        `${shownUrl(url)} still says that it is loading`,
        'Open it in a browser, or raise check_timeout.',
      );
    return;
  }
}

/** The browser for one round of checks. The browser starts with the first page, and ends with the round. */
export class Renderer {
  readonly #pages = limiter(MOST_PAGES);
  #browser: Promise<Browser> | undefined;

  constructor(
    private readonly home: Home,
    private readonly over: AbortSignal,
  ) {}

  render(
    address: string,
    readiness: Readiness,
    { signal, timeout }: { signal: AbortSignal; timeout: number },
  ): Promise<Rendered> {
    const url = new URL(address);
    this.home.secrets.hideThoseIn(url.href);
    const restartClock = stopClock(signal);
    return this.#pages(async () => {
      restartClock();
      signal.throwIfAborted();
      const readBy = steadyNow() + timeout - Math.min(2 * SECOND, timeout / 4);
      // A page script in an endless loop blocks every call to the page, so the calls race against the deadline.
      const late = new Promise<never>((_resolve, reject) =>
        signal.addEventListener('abort', () => reject(signal.reason as Error)),
      );
      const browser = await Promise.race([(this.#browser ??= launchBrowser(this.home, this.over)), late]);
      // Each page has its own cookies and storage.
      const opening = browser.newContext({ acceptDownloads: false, viewport: VIEWPORT });
      try {
        const rendered = opening.then(async (context) =>
          this.#read(await context.newPage(), url, readiness, readBy),
        );
        return await Promise.race([rendered, late]);
      } catch (error) {
        throw error instanceof Problem || signal.aborted ? error : failureOf(summaryOf(error), url);
      } finally {
        opening.then((context) => context.close()).catch(() => {});
      }
    });
  }

  async #read(page: Page, url: URL, readiness: Readiness, readBy: number): Promise<Rendered> {
    page.on('dialog', (dialog) => void dialog.dismiss().catch(() => {}));
    const traffic = watchTraffic(page);
    const session = await page.context().newCDPSession(page);
    await addHeaders(session, url.origin, await headersFor(this.home, url));
    await page.goto(url.href, { waitUntil: 'domcontentloaded', timeout: 0 }).catch((error: unknown) => {
      // An error status with no body also fails the navigation. The status is reported instead, since it says more.
      if (!traffic.document || traffic.document.status() < 400) throw error;
    });
    await settle(page, session, traffic, readiness, url, readBy);
    const status = traffic.document?.status() ?? 0;
    if (status >= 400)
      throw refusal(
        { status, header: (name) => traffic.document?.headers()[name] },
        url,
        this.home.world.now(),
      );
    if (traffic.failure) throw failureOf(traffic.failure, url);
    const { source, type } = (await evaluate(session, SNAPSHOT_SCRIPT)) as Snapshot;
    const bytes = Buffer.from(source);
    if (bytes.length > MAX_RESPONSE_BYTES)
      throw new Problem(
        'too_large',
        `${shownUrl(url)} renders to more than the limit of 10 MiB`,
        'Watch a smaller page.',
      );
    return { body: { bytes, contentType: `${type}; charset=utf-8` }, url: new URL(page.url()), status };
  }
}
