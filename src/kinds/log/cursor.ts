import { digest } from '../../core/ids.js';
import type { Instant } from '../../core/time.js';
import type { FoundFile } from '../files/find-files.js';
import { bytesBefore, CHUNK_BYTES, isGzipped, type OpenFile, withOpen } from './bytes.js';
import { encodingOf, endOfLines } from './lines.js';

/** How far one file has been read. The offset is always at the start of a line. */
export interface Place {
  /** The file's inode, or null if the log has never existed. */
  inode: number | null;
  offset: number;
  /** A digest of the bytes just before the offset, which finds the place again in a renamed or copied file. */
  mark: string;
  /** A digest of the file's first bytes, which tells apart two files that have the same `mark`. */
  head?: string;
  /** The file's size and mtime when it was read to its end. */
  size?: number;
  modified?: Instant;
  /** Since when the line at the offset has matched and stayed unchanged, without a newline. */
  unendedSince?: Instant;
  /** The length and digest of the line at the offset, if that line was already reported before it had a newline. */
  counted?: { length: number; digest: string };
}

/** How far a log has been read. */
export interface Cursor extends Place {
  /** The log's real path, if its path is a link. */
  target?: string;
  /** The log had been read up to this time. */
  at: Instant;
  /** When the log was first found missing. */
  missingSince?: Instant;
  /** The log's rotated files. A program that holds one of them open may still write to it. */
  rotated?: (Place & { file: string })[];
}

/** A file to read, starting at `from` or else at the file's start. */
export interface Segment extends FoundFile {
  from?: Place;
}

const MARK_BYTES = 256;

const digestOf = (bytes: Buffer) => digest(bytes.toString('latin1'));
const markAt = async (file: OpenFile, offset: number) =>
  digestOf(await bytesBefore(file, offset, MARK_BYTES));
const headUpTo = async (file: OpenFile, offset: number) =>
  digestOf(await bytesBefore(file, Math.min(offset, CHUNK_BYTES), CHUNK_BYTES));

export async function placeAt(file: OpenFile, offset: number, { isEnd }: { isEnd: boolean }): Promise<Place> {
  const { stats } = file;
  return {
    inode: stats.ino,
    offset,
    mark: await markAt(file, offset),
    head: await headUpTo(file, offset),
    ...(isEnd && { size: stats.size, modified: stats.mtimeMs }),
  };
}

/**
 * Finds the start of a file's unfinished last line, or else its end. Only the file's head and tail are read,
 * whatever its size.
 */
export async function placeAfterLastWholeLine(found: OpenFile): Promise<Place> {
  const { file, stats } = found;
  // A compressed file does not grow, so its size and mtime are enough to recognise it.
  if (isGzipped(file)) return placeAt(found, 0, { isEnd: true });
  const tail = await bytesBefore(found, stats.size, CHUNK_BYTES);
  const start = stats.size - tail.length;
  const { newline } = await encodingOf(found);
  return placeAt(found, start + endOfLines(tail, start, newline), { isEnd: true });
}

export function isUntouched({ stats }: FoundFile, { inode, size, modified }: Place): boolean {
  return stats.ino === inode && stats.size === size && stats.mtimeMs === modified;
}

/**
 * Whether a file was rewritten at the same size, as `job > log` may do. A mere `touch` is told apart because
 * it sets atime and mtime alike.
 */
function wasWrittenAgain({ stats }: FoundFile, { inode, size, modified }: Place): boolean {
  return (
    stats.ino === inode &&
    stats.size === size &&
    size > 0 &&
    stats.mtimeMs !== modified &&
    stats.atimeMs !== stats.mtimeMs
  );
}

/** Whether a file still has, before the place's offset, the bytes that were read there. */
export async function holdsPlace(found: FoundFile, place: Place): Promise<boolean> {
  return isUntouched(found, place) || (!wasWrittenAgain(found, place) && (await hasSameBytes(found, place)));
}

/** A `touch` that a read follows leaves the same times as writing the same text again and then reading it. */
export async function mayBeOnlyTouched(found: FoundFile, place: Place): Promise<boolean> {
  return (
    wasWrittenAgain(found, place) &&
    found.stats.atimeMs > found.stats.mtimeMs &&
    (await hasSameBytes(found, place))
  );
}

async function hasSameBytes(found: FoundFile, { inode, offset, mark, head }: Place): Promise<boolean> {
  // A compressed copy of another file may have been given the inode of one that was deleted.
  if (offset === 0) return found.stats.ino === inode && !isGzipped(found.file);
  return withOpen(
    found,
    async (file) =>
      (await markAt(file, offset)) === mark &&
      (head === undefined || (await headUpTo(file, offset)) === head),
  );
}
