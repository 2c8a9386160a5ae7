import fs from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { digest } from '../../core/ids.js';
import type { Instant } from '../../core/time.js';
import { type FoundFile, statIfPresent } from '../files/find-files.js';

/** How far a log has been read. It is always at the start of a line. */
export interface Cursor {
  /** Null while the log has never existed. */
  inode: number | null;
  offset: number;
  /** A digest of the bytes before the offset, which finds the place again in a renamed or copied file. */
  mark: string;
  /** The log had been read up to this time. */
  at: Instant;
  /** When the log was first found missing. */
  missingSince?: Instant;
}

export interface Stretch extends FoundFile {
  offset: number;
}

export const MARK_BYTES = 256;
const CHUNK_BYTES = 256 * 1024;
const ROTATED_SUFFIX = /^[-._](old|\d[\d_.T-]*)(\.log)?(\.gz)?$/;
const MOST_ROTATED = 20;

export const markOf = (before: Buffer) => digest(before.toString('latin1'));

/** A file's bytes from an offset on. For a compressed file that is an offset into its contents. */
export async function* bytesFrom(file: string, offset: number): AsyncGenerator<Buffer> {
  if (!file.endsWith('.gz'))
    return yield* fs.createReadStream(file, { start: offset, highWaterMark: CHUNK_BYTES });
  let toSkip = offset;
  for await (const chunk of pipeline(
    fs.createReadStream(file),
    createGunzip({ chunkSize: CHUNK_BYTES }),
    () => {},
  ) as AsyncIterable<Buffer>) {
    if (toSkip < chunk.length) yield chunk.subarray(toSkip);
    toSkip = Math.max(0, toSkip - chunk.length);
  }
}

export async function bytesBefore(file: string, offset: number, length = MARK_BYTES): Promise<Buffer> {
  const wanted = Math.min(offset, length);
  let bytes = Buffer.alloc(0);
  if (wanted === 0) return bytes;
  for await (const chunk of bytesFrom(file, offset - wanted)) {
    bytes = Buffer.concat([bytes, chunk.subarray(0, wanted - bytes.length)]);
    if (bytes.length === wanted) break;
  }
  return bytes;
}

/** The start of the unfinished last line, or the end. Only the file's tail is read, whatever its size. */
export async function cursorAtEnd({ file, stats }: FoundFile, now: Instant): Promise<Cursor> {
  const tail = await bytesBefore(file, stats.size, CHUNK_BYTES);
  const offset = stats.size - tail.length + tail.lastIndexOf('\n') + 1;
  return { inode: stats.ino, offset, mark: markOf(await bytesBefore(file, offset)), at: now };
}

/** Newest first: app.log.1, app.log-20270104.gz, app.2027-01-04.log. */
function rotatedCopies(log: string, inode: number | null): FoundFile[] {
  const { dir, base, name: stem } = path.parse(log);
  const names = statIfPresent(dir) ? fs.readdirSync(dir) : [];
  const copies = names.flatMap((name): FoundFile[] => {
    const isNamedSo = [base, stem].some(
      (start) => name.startsWith(start) && ROTATED_SUFFIX.test(name.slice(start.length)),
    );
    const stats =
      name !== base && (isNamedSo || name.startsWith(stem)) ? statIfPresent(path.join(dir, name)) : undefined;
    return stats?.isFile() && (isNamedSo || stats.ino === inode)
      ? [{ file: path.join(dir, name), stats }]
      : [];
  });
  return copies.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs).slice(0, MOST_ROTATED);
}

async function holdsCursor({ file, stats }: FoundFile, { inode, offset, mark }: Cursor): Promise<boolean> {
  return offset === 0 ? stats.ino === inode : markOf(await bytesBefore(file, offset)) === mark;
}

/** All that was written after the cursor, in order, across rotation by renaming, by copying and by compressing. */
export async function unreadStretches(
  log: string,
  current: FoundFile | undefined,
  cursor: Cursor,
): Promise<Stretch[]> {
  const inPlace = current !== undefined && (await holdsCursor(current, cursor));
  if (inPlace && cursor.offset > 0 && current.stats.ino === cursor.inode)
    return [{ ...current, offset: cursor.offset }];

  const copies = rotatedCopies(log, cursor.inode);
  let left: FoundFile | undefined;
  const isSame = (copy: FoundFile) => Number(copy.stats.ino === cursor.inode);
  for (const copy of copies.toSorted((a, b) => isSame(b) - isSame(a))) {
    // A new file that begins as the old one did is still new, if the old one is found beside it.
    if (inPlace && !isSame(copy)) break;
    if (!left && (await holdsCursor(copy, cursor))) left = copy;
  }
  const isLater = ({ stats }: FoundFile) =>
    stats.mtimeMs > (left?.stats.mtimeMs ?? cursor.at) && stats.birthtimeMs > cursor.at;
  const between = copies
    .filter((copy) => copy !== left && isLater(copy) && !(inPlace && cursor.offset > 0))
    .reverse();
  return [
    ...(left ? [{ ...left, offset: cursor.offset }] : []),
    ...between.map((copy) => ({ ...copy, offset: 0 })),
    ...(current ? [{ ...current, offset: inPlace && !left ? cursor.offset : 0 }] : []),
  ];
}
