import { prepareThread } from '../../content/threads/offload.js';
import { createHash } from 'node:crypto';
import type { Body } from '../../content/decode.js';
import { MIB } from '../../core/limits.js';
import { canonicalJson, groupBy } from '../../core/values.js';
import type { Home } from '../../home/home.js';
import { isSafeMethod, isSuccess } from '../../system/http.js';
import { NetworkFailure } from '../../system/network-failure.js';
import { limiter, steadyNow, stopClock, withDeadline } from '../../system/timers.js';
import { fetchPage, type Page, type PageRequest, type Version } from './fetch.js';
import { isBotChallenge } from './refusal.js';

/** One check's request for a page. */
export interface DownloadRequest extends PageRequest {
  needsBody: boolean;
  /** The check's `check_timeout`. Only checks with the same timeout share a download. */
  checkTimeout?: string;
}

export interface Download extends Page {
  /** The body, which is read only if some check needs it, because a body may never end. */
  body: Promise<Body> | undefined;
  /** Milliseconds from the request to the last byte that has been read so far. */
  took(): number;
}

/** One request, and the checks that share it. */
interface SharedDownload {
  request: DownloadRequest;
  /** How many of the sharing checks have not asked for the page yet. */
  expected: number;
  readers: number;
  download?: Promise<Download>;
  size: number;
  /** Frees the download's slot for a large body, or its share of `MOST_KEPT`. */
  release?: () => void;
}

/** A body may grow past this size only while it holds one of the `MOST_LARGE` slots. */
const LARGE = 256 * 1024;
const MOST_LARGE = 6;
/**
 * The most bytes of pages that are kept for checks still queued in their lane. Past this limit, those checks
 * fetch the page again.
 */
const MOST_KEPT = 32 * MIB;

/** Among this many pages, one is likely to be long and to have changed. */
const MANY_PAGES = 8;

const keyOf = ({ url, follows, method, body, checkTimeout }: DownloadRequest) =>
  JSON.stringify([url.replace(/#.*/, ''), follows, method, body, checkTimeout]);

/**
 * Merges the requests for one page. The merged request is conditional only if all checks that need the body
 * know the same version.
 */
function mergeRequests(requests: DownloadRequest[]): SharedDownload {
  const readers = requests.filter(({ needsBody }) => needsBody);
  const versions = new Set(readers.map(({ known }) => canonicalJson(known ?? null)));
  const request = {
    ...(requests[0] as DownloadRequest),
    needsBody: readers.length > 0,
    known: versions.size === 1 ? readers[0]?.known : undefined,
  };
  return { request, expected: requests.length, readers: 0, size: 0 };
}

/** Marks a download as unchanged if its bytes and source match the known version. Many servers cannot answer 304. */
async function comparedWith(known: Version | undefined, download: Download): Promise<Download> {
  const body = await download.body;
  if (!body) return download;
  const hash = createHash('sha256').update(`${body.contentType}\n`).update(body.bytes).digest('base64url');
  const version = { ...download.version, hash };
  const isUnchanged = known?.hash === hash && known.source === version.source;
  return { ...download, version, isUnchanged, body: isUnchanged ? undefined : download.body };
}

/** The pages of one round of checks. Identical requests are made once, and the bytes held at a time are bounded. */
export class Downloads {
  readonly #requests = new Map<string, SharedDownload>();
  readonly #large = limiter(MOST_LARGE);
  #kept = 0;

  constructor(
    private readonly home: Home,
    requests: DownloadRequest[],
    private readonly over: AbortSignal,
  ) {
    for (const { url } of requests) home.secrets.hideThoseIn(new URL(url).href);
    for (const [key, group] of groupBy(requests, keyOf)) this.#requests.set(key, mergeRequests(group));
    if (requests.filter(({ needsBody }) => needsBody).length >= MANY_PAGES) prepareThread();
  }

  /**
   * Downloads a page and holds it until `read` is done. The download has its own `timeout`, since other
   * checks may share it.
   */
  async use<T>(
    request: DownloadRequest,
    { timeout, signal }: { timeout: number; signal: AbortSignal },
    read: (download: Download) => Promise<T>,
  ): Promise<T> {
    const shared = this.#requests.get(keyOf(request)) ?? mergeRequests([request]);
    shared.expected--;
    shared.readers++;
    try {
      const download = (shared.download ??= this.#start(shared, timeout));
      const arrival = request.needsBody ? download.then(({ body }) => body) : download;
      await arrival.finally(stopClock(signal));
      return await read(
        request.needsBody ? await comparedWith(request.known, await download) : await download,
      );
    } finally {
      shared.readers--;
      const settle = () => this.#settle(shared);
      void shared.download?.then(({ body }) => body).then(settle, settle);
    }
  }

  /**
   * Frees the slot of a page that no check is reading. The checks that want the page next may be queued
   * behind checks that wait for a slot.
   */
  #settle(shared: SharedDownload): void {
    if (shared.readers > 0) return;
    shared.release?.();
    shared.release = undefined;
    const { size } = shared;
    if (shared.expected > 0 && this.#kept + size <= MOST_KEPT) {
      this.#kept += size;
      shared.release = () => (this.#kept -= size);
    } else {
      shared.download = undefined;
      shared.size = 0;
    }
  }

  #slotFor(shared: SharedDownload, signal: AbortSignal): Promise<void> {
    const acquired = new Promise<void>((enter) => {
      void this.#large(
        () =>
          new Promise<void>((leave) => {
            shared.release = leave;
            enter();
          }),
      );
    });
    return acquired.finally(stopClock(signal));
  }

  #start(shared: SharedDownload, timeout: number): Promise<Download> {
    const { request } = shared;
    let slot: Promise<void> | undefined;
    const bodyOf = async ({ response }: Page, signal: AbortSignal): Promise<Body> => {
      const bytes = await response.bytes((size) =>
        size > LARGE ? (slot ??= this.#slotFor(shared, signal)) : undefined,
      );
      shared.size = bytes.length;
      return { bytes, contentType: response.header('content-type') ?? '' };
    };
    // A server may hang up while a download waits for a slot. The page is then requested again, with the slot held.
    const bodyWithRetry = (page: Page, signal: AbortSignal) =>
      bodyOf(page, signal).catch(async (error: unknown) => {
        if (
          !slot ||
          !isSafeMethod(request.method) ||
          !(error instanceof NetworkFailure) ||
          error.reason !== 'dropped'
        )
          throw error;
        const again = await fetchPage(this.home, { ...request, known: undefined }, signal);
        if (again.response.status === page.response.status && again.version?.etag === page.version?.etag)
          return bodyOf(again, signal);
        again.response.discard();
        throw error;
      });
    return new Promise((resolve, reject) => {
      const work = async (signal: AbortSignal) => {
        const startedAt = steadyNow();
        const page = await fetchPage(this.home, request, signal);
        let endedAt = steadyNow();
        const isWanted =
          request.needsBody &&
          !page.isUnchanged &&
          isSuccess(page.response.status) &&
          !isBotChallenge(page.response);
        const body = isWanted
          ? bodyWithRetry(page, signal).finally(() => (endedAt = steadyNow()))
          : undefined;
        if (!body) page.response.discard();
        resolve({ ...page, body, took: () => endedAt - startedAt });
        await body;
      };
      const late = () => reject(new NetworkFailure('silent', new URL(request.url).host));
      withDeadline(timeout, work, late, this.over).catch(reject);
    });
  }
}
