import type { FetchMessageObject, FetchQueryObject, SearchObject } from 'imapflow';
import type { Connection } from './connection.js';

/** This limit allows enough retries to isolate one unfetchable mail among hundreds by halving the request. */
const MAX_REFUSALS = 24;

export interface Fetch {
  query: FetchQueryObject;
  /**
   * Handles one FETCH response. Returns false if the response lacks the requested data, as a notice of a changed flag
   * does. The handler must not send a command, because imapflow would deadlock.
   */
  take: (row: FetchMessageObject) => boolean | Promise<boolean>;
}

/**
 * Finds the UIDs from `low` to `high` that match the query. If the server limits how many mails a search covers, each
 * half of the range is searched separately.
 */
export async function searchUids(
  client: Connection,
  query: SearchObject,
  low: number,
  high: number,
): Promise<number[]> {
  if (low > high) return [];
  const found = await client.checked(client.search({ ...query, uid: `${low}:${high}` }, { uid: true }));
  const { isOk, code } = client.lastResponse;
  const isPartial = code === 'MESSAGELIMIT' || (!isOk && code === 'LIMIT');
  if (isPartial && low < high) {
    const middle = Math.floor((low + high) / 2);
    return [
      ...(await searchUids(client, query, low, middle)),
      ...(await searchUids(client, query, middle + 1, high)),
    ];
  }
  if (isPartial || !isOk || !Array.isArray(found)) throw client.lastRefusal ?? new Error('the search failed');
  return found.filter((uid) => uid >= low && uid <= high);
}

/**
 * Streams the responses to `take`, so that only one is in memory, and returns the UIDs that `take` accepted. If the
 * server ends with NO, the UIDs received until then are still returned.
 */
export async function fetchRange(
  client: Connection,
  range: string,
  { query, take }: Fetch,
): Promise<Set<number>> {
  const taken = new Set<number>();
  try {
    for await (const row of client.fetch(range, { uid: true, ...query }, { uid: true }))
      if (!taken.has(row.uid) && (await take(row))) taken.add(row.uid);
  } catch (error) {
    client.throwIfThrottled();
    const { responseStatus, serverResponseCode } = error as Record<string, unknown>;
    if (responseStatus !== 'NO' || serverResponseCode === 'THROTTLED') throw error;
  }
  client.throwIfLost();
  return taken;
}

/**
 * Fetches the given UIDs, which must be in ascending order. A server may silently leave out some mails, so missing UIDs
 * are requested again. Returns the UIDs that are still in the folder but could not be fetched.
 */
export async function fetchUids(client: Connection, uids: number[], fetch: Fetch): Promise<number[]> {
  const queue = uids.length > 0 ? [uids] : [];
  const missed: number[] = [];
  let refusals = 0;
  for (let asked = queue.pop(); asked; asked = queue.pop()) {
    const taken = refusals < MAX_REFUSALS ? await fetchRange(client, asked.join(','), fetch) : new Set();
    const left = asked.filter((uid) => !taken.has(uid));
    if (left.length === 0) continue;
    const half = Math.ceil(left.length / 2);
    if (left.length < asked.length) queue.push(left);
    else if (++refusals < MAX_REFUSALS && left.length > 1) queue.push(left.slice(half), left.slice(0, half));
    else missed.push(...left);
  }
  if (missed.length === 0) return [];
  // A mail that has just left the folder is not an error. If the mail was moved, it is found in its new folder.
  const present = new Set(await searchUids(client, {}, Math.min(...missed), Math.max(...missed)));
  return missed.filter((uid) => present.has(uid));
}

/**
 * Builds a search for a Message-ID in any of these headers. Some servers match only the whole value with its angle
 * brackets, and some mail programs leave the brackets out, so both forms are asked for.
 */
export function messageIdSearch(id: string, ...headers: string[]): SearchObject {
  return { or: headers.flatMap((name) => [`<${id}>`, id].map((form) => ({ header: { [name]: form } }))) };
}
