import { digest } from '../../core/ids.js';
import type { Instant } from '../../core/time.js';
import type { FoundFile } from '../files/find-files.js';
import { bytesBefore, CHUNK_BYTES, isGzipped } from './bytes.js';
import { encodingOf, endOfLines } from './lines.js';

/** How far one file has been read. It is always at the start of a line. */
export interface Place {
  /** Null while the log has never existed. */
  inode: number | null;
  offset: number;
  /** A digest of the bytes just before the offset, which finds the place again in a renamed or copied file. */
  mark: string;
  /** A digest of the file's first bytes, which tells another file with the same ending. */
  head?: string;
  /** The file's size and time when it was read to its end. */
  size?: number;
  modified?: Instant;
  /** Since when the line at the offset has stood as it is, matching but with no newline. */
  unendedSince?: Instant;
  /** The line at the offset has counted already, when it had no newline and was this text. */
  counted?: { length: number; digest: string };
}

/** How far a log has been read. */
export interface Cursor extends Place {
  /** Where the log really was, if its path is a link. */
  target?: string;
  /** The log had been read up to this time. */
  at: Instant;
  /** When the log was first found missing. */
  missingSince?: Instant;
  /** Files that the log was before, to which a program that holds one open may still write. */
  rotated?: (Place & { file: string })[];
}

/** A file that is to be read from a place on, or else from its start. */
export interface Stretch extends FoundFile {
  from?: Place;
}

const MARK_BYTES = 256;

const digestOf = (bytes: Buffer) => digest(bytes.toString('latin1'));
const markAt = async (file: string, offset: number) => digestOf(await bytesBefore(file, offset, MARK_BYTES));
const headUpTo = async (file: string, offset: number) =>
  digestOf(await bytesBefore(file, Math.min(offset, CHUNK_BYTES), CHUNK_BYTES));

export async function placeAt(
  { file, stats }: FoundFile,
  offset: number,
  { isEnd }: { isEnd: boolean },
): Promise<Place> {
  return {
    inode: stats.ino,
    offset,
    mark: await markAt(file, offset),
    head: await headUpTo(file, offset),
    ...(isEnd && { size: stats.size, modified: stats.mtimeMs }),
  };
}

/** The start of the unfinished last line, or the end. Only the file's tail is read, whatever its size. */
export async function placeAtEnd(found: FoundFile): Promise<Place> {
  const { file, stats } = found;
  // A compressed file does not grow, so it is enough to know it again by its size and time.
  if (isGzipped(file)) return placeAt(found, 0, { isEnd: true });
  const tail = await bytesBefore(file, stats.size, CHUNK_BYTES);
  const start = stats.size - tail.length;
  const { newline } = await encodingOf(file);
  return placeAt(found, start + endOfLines(tail, start, newline), { isEnd: true });
}

export function isUntouched({ stats }: FoundFile, { inode, size, modified }: Place): boolean {
  return stats.ino === inode && stats.size === size && stats.mtimeMs === modified;
}

/** `job > log` may write the very same bytes again. Only `touch`, which sets both times alike, changes the time and writes nothing. */
function wasWrittenAgain({ stats }: FoundFile, { inode, size, modified }: Place): boolean {
  return (
    stats.ino === inode &&
    stats.size === size &&
    size > 0 &&
    stats.mtimeMs !== modified &&
    stats.atimeMs !== stats.mtimeMs
  );
}

/** Whether the file has, before the place's offset, what was read there. */
export async function holdsPlace(found: FoundFile, place: Place): Promise<boolean> {
  const { inode, offset, mark, head } = place;
  if (isUntouched(found, place)) return true;
  if (wasWrittenAgain(found, place)) return false;
  // A compressed copy of another file may have been given the inode of one that was deleted.
  if (offset === 0) return found.stats.ino === inode && !isGzipped(found.file);
  return (
    (await markAt(found.file, offset)) === mark &&
    (head === undefined || (await headUpTo(found.file, offset)) === head)
  );
}
