import { SECOND } from '../core/duration.js';
import type { Instant } from '../core/time.js';
import type { Environment } from './environment.js';
import { withDeadline } from './timers.js';

export const MOST_PER_ORIGIN = 6;

export interface HttpRequest {
  url: URL;
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  /** The response body is read only until it has this many bytes, and the rest is dropped. */
  stopAfter?: number;
  signal: AbortSignal;
  /** These variables name the proxy and the authorities. A home's world fills them in. */
  env?: Environment;
}

export interface HttpResponse {
  status: number;
  header(name: string): string | undefined;
  /** Each line of a header that may come several times. */
  headerLines(name: string): string[];
  /**
   * Reads the decompressed body, and rejects if it exceeds the size limit. `mayGrow` is called with the size
   * so far and each chunk, and can pause the download by returning a promise.
   */
  bytes(mayGrow?: (size: number, chunk: Buffer) => Promise<void> | undefined): Promise<Buffer>;
  discard(): void;
}

/** Makes one request, and follows no redirect. Rejects with a `NetworkFailure` if no response came. */
export type Requester = (request: HttpRequest) => Promise<HttpResponse>;

export function parseWebUrl(text: string): URL | undefined {
  const url = URL.canParse(text) && !/\s/.test(text) ? new URL(text) : undefined;
  return url?.protocol === 'http:' || url?.protocol === 'https:' ? url : undefined;
}

export function isSuccess(status: number): boolean {
  return status >= 200 && status < 300;
}

export function retryAfter(response: Pick<HttpResponse, 'header'>, now: Instant): Instant | undefined {
  const value = response.header('retry-after') ?? '';
  const moment = /^\d+(\.\d+)?$/.test(value) ? now + Number(value) * SECOND : Date.parse(value);
  return Number.isNaN(moment) ? undefined : moment;
}

/** Where a response sends us, if it is a redirect to a web address. */
export function redirectOf(response: HttpResponse, from: URL): URL | undefined {
  // Node gives a header's bytes as Latin-1. Browsers percent-encode non-ASCII bytes one by one, so we do the same.
  const location = response.headerLines('location')[0]?.replace(/[\u0080-\u00ff]/g, escape);
  if (![301, 302, 303, 307, 308].includes(response.status) || !location || !URL.canParse(location, from.href))
    return undefined;
  return parseWebUrl(new URL(location, from).href);
}

/** Whether a request of this method only reads. */
export const isSafeMethod = (method = 'GET') => method === 'GET' || method === 'HEAD';

/** Reads a body that only explains an answer, and so is not worth a long wait or an error. */
export async function briefBody(response: HttpResponse): Promise<string> {
  const body = await withDeadline(
    SECOND,
    () => response.bytes().then(String, () => ''),
    () => '',
  );
  response.discard();
  return body;
}
