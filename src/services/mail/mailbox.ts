import type { Connection } from './connection.js';
import { type Folder, listFolders } from './folders.js';
import {
  type Cursor,
  type FolderNews,
  type Interest,
  readFolder,
  type FolderVisit,
  firstUnreadUid,
} from './read-folder.js';

export interface Reader extends Interest {
  pick(folders: readonly Folder[]): Folder[];
  /** The last fetch failed or ran out of time in these folders. */
  stalled: readonly string[];
  /** The last fetch ended before it reached these folders. They are listed in the order in which they were due. */
  pending?: readonly string[];
}

/** `readNews` fills in this object as it goes, so a caller that runs out of time can use the partial result. */
export interface News<Summary> {
  listing?: Folder[];
  folders: Map<string, FolderNews<Summary>>;
}

const MAX_RECONNECTIONS = 2;

/** Returns the cursor at the folder's end, if the folder's status shows that no reader has anything to read there. */
function cursorIfQuiet({ path, status }: Folder, readers: Reader[]): Cursor | undefined {
  if (status?.uidValidity === undefined) return undefined;
  const { uidNext, messages } = status;
  const validity = String(status.uidValidity);
  const isQuiet =
    messages === 0 ||
    readers.every(({ cursors }) => (firstUnreadUid(cursors, path, validity) ?? 0) >= (uidNext || Infinity));
  return isQuiet ? { validity, next: uidNext || 1 } : undefined;
}

/**
 * Orders the folders so that each gets its turn, even if no single check has time for them all. The inbox comes first,
 * then the pending folders, then the rest. Stalled folders come last, because they may use up the time again.
 */
function inVisitingOrder(folders: Folder[], readers: readonly Reader[]): Folder[] {
  const stalled = new Set(readers.flatMap((reader) => reader.stalled));
  const queuePositions = new Map<string, number>();
  for (const { pending = [] } of readers)
    for (const [position, path] of pending.entries())
      queuePositions.set(path, Math.min(position, queuePositions.get(path) ?? position));
  const last = Number.MAX_SAFE_INTEGER;
  const rank = ({ path }: Folder) =>
    queuePositions.get(path) ?? (stalled.has(path) ? last : path === 'INBOX' ? -1 : last - 1);
  return folders.toSorted((a, b) => rank(a) - rank(b));
}

/** Lists the folders that the fetch has not reached, for a reader to pass as `pending` next time. */
export function pendingFolders({ folders }: News<unknown>): string[] {
  return [...folders].filter(([, { state }]) => state === 'waiting').map(([path]) => path);
}

/**
 * Reads the mail that is new to any of the readers into `news`. An error in one folder does not stop the other folders
 * from being read.
 */
export async function readNews<Summary>(
  connect: () => Promise<Connection>,
  readers: readonly Reader[],
  news: News<Summary>,
  options: Pick<FolderVisit<Summary>, 'summarize' | 'signal'>,
): Promise<void> {
  let client = await connect();
  const listing = await listFolders(client);
  const wanted = new Map<Folder, Reader[]>(listing.map((folder) => [folder, []]));
  for (const reader of readers) for (const folder of reader.pick(listing)) wanted.get(folder)?.push(reader);
  const folders = listing.filter((folder) => wanted.get(folder)?.length);
  news.listing = listing;

  const due: Omit<FolderVisit<Summary>, 'client'>[] = [];
  for (const folder of inVisitingOrder(folders, readers)) {
    const interests = wanted.get(folder) ?? [];
    const cursor = cursorIfQuiet(folder, interests);
    const read: FolderNews<Summary> = {
      cursor,
      mails: new Map(),
      bodies: new Map(),
      state: cursor ? 'read' : 'waiting',
    };
    news.folders.set(folder.path, read);
    if (!cursor) due.push({ ...options, path: folder.path, interests, news: read });
  }

  let reconnections = 0;
  for (const visit of due) {
    client.throwIfThrottled();
    // Some servers hang up on a folder that they cannot read.
    if (!client.usable && reconnections++ < MAX_RECONNECTIONS) client = await connect();
    client.throwIfLost();
    visit.news.state = 'reading';
    try {
      await readFolder({ ...visit, client });
      visit.news.state = 'read';
    } catch (error) {
      client.throwIfThrottled();
      visit.news.error = error;
    }
  }
}
