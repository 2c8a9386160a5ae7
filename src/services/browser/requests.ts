// Requests are intercepted through Chromium's Fetch domain. Playwright's `route` does not see redirects, carries
// added headers along them, and answers CORS preflights in the server's place.
import type { Browser, CDPSession, Page, Request, Response } from 'playwright-core';

/** The state of a page's network requests. */
export interface Traffic {
  /** The pending requests whose responses may still change the page's text. */
  pending: Set<Request>;
  /** The response that delivered the current document. */
  document?: Response;
  /** Why the last attempt to load a document failed. */
  failure?: string;
}

const NOT_NEEDED = new Set(['Image', 'Media', 'Font']);
const AWAITED = new Set(['document', 'script', 'stylesheet', 'xhr', 'fetch']);

const originOf = (url: string) => (URL.canParse(url) ? new URL(url).origin : undefined);

/**
 * Restricts all pages to web addresses, and to what can change their text. This is done for the whole
 * browser, because a page's session does not see the frames that run in other processes.
 */
export async function blockRequests(browser: Browser): Promise<void> {
  const session = await browser.newBrowserCDPSession();
  session.on('Fetch.requestPaused', ({ requestId, request, resourceType }) => {
    const isAllowed = /^(https?|data|blob):/.test(request.url) && !NOT_NEEDED.has(resourceType);
    // These calls fail only if the page has closed.
    (isAllowed
      ? session.send('Fetch.continueRequest', { requestId })
      : session.send('Fetch.failRequest', { requestId, errorReason: 'Failed' })
    ).catch(() => {});
  });
  await session.send('Fetch.enable');
}

/**
 * Adds `headers` to the requests that `origin` makes to itself in the session's page. The headers are set per
 * request, because page-wide extra headers would go to every origin.
 */
export async function addHeaders(
  session: CDPSession,
  origin: string,
  headers: Record<string, string>,
): Promise<void> {
  if (Object.keys(headers).length === 0) return;
  const main = (await session.send('Page.getFrameTree')).frameTree.frame.id;
  const parents = new Map<string, string>();
  // Once a frame or a chain of redirects has left the origin, it gets no headers, even back at the origin:
  // another site would choose the path.
  const isOwnFrame = new Map([[main, true]]);
  const strayed = new Set<string>();
  session.on('Page.frameAttached', ({ frameId, parentFrameId }) => parents.set(frameId, parentFrameId));
  // A frame can also leave without a request, such as for a `data:` address.
  session.on('Page.frameNavigated', ({ frame }) => {
    if (frame.url !== 'about:blank' && originOf(frame.url) !== origin) isOwnFrame.set(frame.id, false);
  });
  session.on(
    'Fetch.requestPaused',
    ({ requestId, networkId, redirectedRequestId, request, resourceType, frameId }) => {
      const isHome =
        originOf(request.url) === origin &&
        ![networkId, redirectedRequestId].some((id) => id && strayed.has(id));
      if (!isHome) strayed.add(requestId).add(networkId ?? requestId);
      const isDocument = resourceType === 'Document';
      const asker = isDocument && !isOwnFrame.has(frameId) ? parents.get(frameId) : frameId;
      const isOwn = isHome && [main, asker].every((id) => id && isOwnFrame.get(id));
      if (isDocument) isOwnFrame.set(frameId, isOwn);
      // A preflight starts a chain of its own, but it is sent only when another origin is involved.
      const isPreflight = 'Access-Control-Request-Method' in request.headers;
      const more = isOwn && !isPreflight ? { headers: merged(request.headers, headers) } : {};
      // This call fails only if the page has closed.
      session.send('Fetch.continueRequest', { requestId, ...more }).catch(() => {});
    },
  );
  await Promise.all([session.send('Page.enable'), session.send('Fetch.enable')]);
}

/** Names are compared in lower case, so that a configured header replaces the browser's own. */
function merged(...sets: Record<string, string>[]): { name: string; value: string }[] {
  const all = sets.flatMap((set) => Object.entries(set));
  return [...new Map(all.map(([name, value]) => [name.toLowerCase(), { name, value }])).values()];
}

/** Keeps track of a page's requests from now on. */
export function watchTraffic(page: Page): Traffic {
  const traffic: Traffic = { pending: new Set() };
  const isDocument = (request: Request) =>
    request.isNavigationRequest() && request.frame() === page.mainFrame();
  page.on('request', (request) => {
    if (AWAITED.has(request.resourceType())) traffic.pending.add(request);
  });
  page.on('response', (response) => {
    if (isDocument(response.request())) Object.assign(traffic, { document: response, failure: undefined });
  });
  page.on('requestfinished', (request) => traffic.pending.delete(request));
  page.on('requestfailed', (request) => {
    traffic.pending.delete(request);
    const failure = request.failure()?.errorText;
    // A script that navigates elsewhere aborts the load in progress, which is no failure.
    if (isDocument(request) && failure !== 'net::ERR_ABORTED') traffic.failure = failure;
  });
  return traffic;
}
