import type { FetchMessageObject } from 'imapflow';
import { DAY } from '../../core/duration.js';
import { MIB } from '../../core/limits.js';
import type { Instant } from '../../core/time.js';
import { type Body, bodyOf, type Outline, outlineOf } from './body.js';
import type { Connection } from './connection.js';
import { HEADERS, type Mail, parseHeaders } from './mail.js';
import { type Fetch, fetchRange, fetchUids, messageIdSearch, searchUids } from './requests.js';

/**
 * A cursor records how far a folder has been read. The UID in `next` is valid only while the folder's UIDVALIDITY
 * equals `validity`.
 */
export interface Cursor {
  validity: string;
  next: number;
}

/** These levels say how much of a mail must be fetched. Each level includes the levels before it. */
export const NEED = { nothing: 0, headers: 1, outline: 2, text: 3 } as const;

/** An interest describes the mail that one reader wants from a folder. */
export interface Interest {
  cursors: Record<string, Cursor>;
  /** A folder that has no cursor is read from this time. */
  since: Instant;
  /** In a folder that has no cursor, replies to this Message-ID are read however old they are. */
  repliesTo?: string;
  needs(mail: Mail): number;
}

/**
 * This result stays consistent while the folder is being read, so a reader that runs out of time can use the partial
 * result.
 */
export interface FolderNews<Summary> {
  /**
   * The headers of all mails before the cursor have been read. A mail's body has been read only if `bodies` has its
   * UID.
   */
  cursor?: Cursor;
  mails: Map<number, Mail>;
  bodies: Map<number, Summary>;
  state: 'waiting' | 'reading' | 'read';
  error?: unknown;
}

export interface FolderVisit<Summary> {
  client: Connection;
  path: string;
  interests: Interest[];
  news: FolderNews<Summary>;
  /** Bodies are large, so only the summary that this function returns is kept in memory. */
  summarize(mail: Mail, body: Body): Summary;
  signal: AbortSignal;
}

const UIDS_PER_REQUEST = 500;
const TEXT_PER_REQUEST = 4 * MIB;

/** Returns the first UID that has not been read, or undefined if the folder has no valid cursor. */
export function firstUnreadUid(
  cursors: Interest['cursors'],
  path: string,
  validity: string | undefined,
): number | undefined {
  const cursor = cursors[path];
  return cursor?.validity === validity ? cursor?.next : undefined;
}

const arrivalOf = ({ internalDate }: FetchMessageObject) => new Date(internalDate ?? NaN).getTime();

async function lastUid(client: Connection): Promise<number> {
  const [last] = await fetchRange(client, '*', { query: {}, take: ({ uid }) => uid > 0 });
  if (last === undefined) throw new Error('it does not say which mail is the newest');
  return last;
}

/**
 * IMAP's SINCE compares whole days in the server's time zone, so a search starts a day early and the caller checks
 * exact times.
 */
export const dayBefore = (since: Instant) => new Date(Math.max(DAY, since - DAY));

/** Finds the UIDs, up to `high`, that are wanted by readers that have no cursor for the folder. */
async function earlierUids(client: Connection, interests: Interest[], high: number): Promise<number[]> {
  if (interests.length === 0) return [];
  const since = interests.reduce((first, each) => Math.min(first, each.since), Infinity);
  const recent = new Set(await searchUids(client, { since: dayBefore(since) }, 1, high));
  if (recent.size > UIDS_PER_REQUEST) {
    const lowest = [...recent].reduce((low, uid) => Math.min(low, uid));
    const take = (row: FetchMessageObject) => arrivalOf(row) < since && recent.delete(row.uid);
    await fetchRange(client, `${lowest}:${high}`, { query: { internalDate: true }, take });
  }
  for (const id of new Set(interests.flatMap(({ repliesTo }) => repliesTo ?? []))) {
    const replies = messageIdSearch(id, 'in-reply-to', 'references');
    for (const uid of await searchUids(client, replies, 1, high)) recent.add(uid);
  }
  return [...recent];
}

export const HEADER_QUERY = { internalDate: true, flags: true, labels: true, headers: HEADERS };

export async function toMail(row: FetchMessageObject, folder: string): Promise<Mail | undefined> {
  const { uid, headers, flags, labels } = row;
  const isDraft = Boolean(flags?.has('\\Draft') || labels?.has('\\Draft'));
  // Gmail's All Mail holds what the user wrote too.
  const isOwn = isDraft || Boolean(labels?.has('\\Sent'));
  // A mail with no readable arrival date is treated as having arrived now.
  const arrivedAt = Number.isNaN(arrivalOf(row)) ? Date.now() : arrivalOf(row);
  return headers && parseHeaders(headers, { folder, uid, arrivedAt, isOwn, isDraft }).catch(() => undefined);
}

/**
 * Groups mails whose text is in the same sections, so that one FETCH serves each group. The oldest mails come first, so
 * that the cursor can advance if time runs out.
 */
function groupIntoRequests(outlines: Map<number, Outline>): number[][] {
  const requests = new Map<string, number[]>();
  let bytes = 0;
  for (const [uid, outline] of [...outlines].sort(([a], [b]) => a - b)) {
    bytes += outline.bytes;
    const sections = outline.parts.map(({ key, maxLength }) => [key, maxLength]);
    const shape = JSON.stringify([Math.floor(bytes / TEXT_PER_REQUEST), sections]);
    requests.set(shape, [...(requests.get(shape) ?? []), uid]);
  }
  return [...requests.values()];
}

async function readBodies<Summary>(visit: FolderVisit<Summary>, needs: Map<number, number>): Promise<void> {
  const { client, news, signal } = visit;
  const keep = async (uid: number, outline: Outline, contents?: Map<string, Buffer>) => {
    const mail = news.mails.get(uid);
    if (mail) news.bodies.set(uid, visit.summarize(mail, await bodyOf(outline, contents, signal)));
  };
  const outlines = new Map<number, Outline>();
  const uids = [...needs.keys()].sort((a, b) => a - b);
  const refused = await fetchUids(client, uids, {
    query: { bodyStructure: true, size: true },
    async take({ uid, size, bodyStructure }) {
      if (size === undefined && !bodyStructure) return false;
      const outline = outlineOf(bodyStructure, news.mails.get(uid)?.bounceSign !== 'none');
      if (needs.get(uid) === NEED.text && outline.bytes > 0) outlines.set(uid, outline);
      else await keep(uid, outline);
      return true;
    },
  });
  for (const request of groupIntoRequests(outlines)) {
    const parts = outlines.get(request[0] ?? 0)?.parts ?? [];
    const left = await fetchUids(client, request, {
      query: { bodyParts: parts.map(({ key, maxLength }) => ({ key, maxLength })) },
      async take({ uid, bodyParts }) {
        const outline = outlines.get(uid);
        if (!outline?.parts.every(({ key, node }) => !node.size || bodyParts?.get(key) !== undefined))
          return false;
        await keep(uid, outline, bodyParts);
        return true;
      },
    });
    refused.push(...left);
  }
  for (const uid of uids) if (!news.bodies.has(uid) && !refused.includes(uid)) news.mails.delete(uid);
}

/**
 * Fetches a folder's new mail once for all readers. A search for each reader would be slow, and servers' searches miss
 * real matches.
 */
export async function readFolder<Summary>(visit: FolderVisit<Summary>): Promise<void> {
  const { client, path, interests, news } = visit;
  const { uidValidity, uidNext, exists } = await client.openReadOnly(path);
  const validity = String(uidValidity);
  if (exists === 0) {
    news.cursor = { validity, next: uidNext || 1 };
    return;
  }
  const end = uidNext || (await lastUid(client)) + 1;
  const starts = interests.map(({ cursors }) => firstUnreadUid(cursors, path, validity));
  const from = starts.reduce<number>((low, start) => Math.min(low, start ?? end), end);

  const needs = new Map<number, number>();
  const headers: Fetch = {
    query: HEADER_QUERY,
    async take(row) {
      // A mail that arrived after the folder was opened is left for the next check.
      if (!row.headers || row.uid >= end) return false;
      const mail = await toMail(row, path);
      if (!mail) return true;
      const need = interests.reduce<number>(
        (most, each, index) => (mail.uid < (starts[index] ?? 0) ? most : Math.max(most, each.needs(mail))),
        NEED.nothing,
      );
      if (need > NEED.nothing) news.mails.set(mail.uid, mail);
      if (need > NEED.headers) needs.set(mail.uid, need);
      return true;
    },
  };

  const withoutCursor = interests.filter((_, index) => starts[index] === undefined);
  const earlier = await earlierUids(client, withoutCursor, from - 1);
  // Usually only a few mails are new. If the fetch returns every UID in the range, no search is needed to prove that
  // the response was complete.
  const isFew = from < end && end - from <= UIDS_PER_REQUEST;
  const taken = isFew ? await fetchRange(client, `${from}:*`, headers) : new Set<number>();
  // A range such as "500:*" returns the last mail even when its UID is below 500.
  const isComplete = [...taken].filter((uid) => uid >= from).length === end - from;
  const later = isComplete ? [] : await searchUids(client, {}, from, end - 1);
  const uids = [...earlier, ...later].filter((uid) => !taken.has(uid)).sort((a, b) => a - b);

  let firstRefused = Infinity;
  do {
    const refused = await fetchUids(client, uids.splice(0, UIDS_PER_REQUEST), headers);
    firstRefused = Math.min(firstRefused, ...refused);
    news.cursor = { validity, next: Math.min(firstRefused, uids[0] ?? end) };
    await readBodies(visit, needs);
    needs.clear();
  } while (uids.length > 0);
  if (firstRefused < Infinity) throw new Error(`it did not give the mail with UID ${firstRefused}`);
}
