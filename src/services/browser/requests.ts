import type { HTTPRequest, HTTPResponse, Page } from 'puppeteer-core';

/** The state of a page's network requests. */
export interface Traffic {
  /** The pending requests whose responses may still change the page's text. */
  pending: Set<HTTPRequest>;
  /** The response that delivered the current document. */
  document?: HTTPResponse;
  /** Why the last attempt to load a document failed. */
  failure?: string;
}

const NOT_NEEDED = new Set(['image', 'media', 'font']);
const AWAITED = new Set(['document', 'script', 'stylesheet', 'xhr', 'fetch']);

const originOf = (url = '') => (URL.canParse(url) ? new URL(url).origin : undefined);

/**
 * Restricts a page to web addresses, and adds `headers` to the requests that `origin` makes to itself. The
 * headers are set per request, because Puppeteer's page-wide extra headers would go to every origin.
 */
export async function guardRequests(
  page: Page,
  origin: string,
  headers: Record<string, string>,
): Promise<Traffic> {
  const traffic: Traffic = { pending: new Set() };
  const isDocument = (request: HTTPRequest) =>
    request.isNavigationRequest() && request.frame() === page.mainFrame();
  let hasLeft = false;
  // Once the page has left the origin, no request gets the headers, even back at the origin: another site
  // would choose the path.
  const isOwn = (request: HTTPRequest) => {
    const isHome = [request, ...request.redirectChain()].every((each) => originOf(each.url()) === origin);
    if (isDocument(request)) return !(hasLeft ||= !isHome);
    const frame = request.frame();
    const isNewFrame = request.isNavigationRequest() && /^(about:blank)?$/.test(frame?.url() ?? '');
    return isHome && !hasLeft && originOf((isNewFrame ? frame?.parentFrame() : frame)?.url()) === origin;
  };
  page.on('request', (request) => {
    const isAllowed = /^(https?|data|blob):/.test(request.url()) && !NOT_NEEDED.has(request.resourceType());
    if (isAllowed && AWAITED.has(request.resourceType())) traffic.pending.add(request);
    const more =
      isOwn(request) && Object.keys(headers).length > 0
        ? { headers: { ...request.headers(), ...headers } }
        : {};
    // These calls fail only if the page has closed.
    (isAllowed ? request.continue(more) : request.abort()).catch(() => {});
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
  await page.setRequestInterception(true);
  return traffic;
}
