import fs, { type FileHandle } from 'node:fs/promises';
import { constants, type Stats } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { systemPath } from '../../system/file-names.js';
import { type FoundFile, isMissing } from '../files/find-files.js';

export const CHUNK_BYTES = 256 * 1024;
const SAMPLE_BYTES = 4096;

export const isGzipped = (file: string) => file.endsWith('.gz');

/** The endings of compressed files that cannot be read. */
export const UNREADABLE_ARCHIVE = /\.(bz2|xz|zst|zip|lz4|lzma)$/i;

/** A log was rotated after the check had found its files, so the step that met this error has no result. */
export class RotatedMeanwhile extends Error {}

/** Gives undefined in place of the result of a step that a rotation spoiled. */
export const unlessRotated = <T>(step: Promise<T>): Promise<T | undefined> =>
  step.catch((error: unknown) => {
    if (error instanceof RotatedMeanwhile) return undefined;
    throw error;
  });

export interface OpenFile extends FoundFile {
  handle: FileHandle;
}

async function readAt({ handle, stats }: OpenFile, offset: number, most: number): Promise<Buffer> {
  const length = Math.min(most, stats.size - offset);
  const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(length), 0, length, offset);
  return buffer.subarray(0, bytesRead);
}

/** The first and last bytes of each found file, from when the file was first opened. */
const samples = new WeakMap<Stats, Buffer>();

/** A file that is emptied keeps its inode and may grow to its old size again, so only its bytes show the change. */
async function requireSameBytes(open: OpenFile): Promise<void> {
  const { handle, stats } = open;
  const sample = Buffer.concat([
    await readAt(open, 0, SAMPLE_BYTES),
    await readAt(open, Math.max(0, stats.size - SAMPLE_BYTES), SAMPLE_BYTES),
  ]);
  const { ino, size, mtimeMs } = await handle.stat();
  const isAsFound =
    ino === stats.ino && (size > stats.size || (size === stats.size && mtimeMs === stats.mtimeMs));
  if (!isAsFound || !sample.equals(samples.get(stats) ?? sample)) throw new RotatedMeanwhile();
  samples.set(stats, sample);
}

/**
 * Lets `work` read a file as it was found, through one descriptor, which a rename does not disturb. Throws
 * `RotatedMeanwhile` if the name leads to another file by now, or the file is emptied before `work` ends.
 */
export async function withOpen<Found extends FoundFile, T>(
  found: Found,
  work: (open: Found & OpenFile) => Promise<T>,
): Promise<T> {
  const handle = await fs
    .open(systemPath(found.file), constants.O_RDONLY | constants.O_NONBLOCK)
    .catch((error: unknown) => {
      throw isMissing(error) ? new RotatedMeanwhile() : error;
    });
  const open = { ...found, handle };
  try {
    await requireSameBytes(open);
    return await work(open).finally(() => requireSameBytes(open));
  } finally {
    await handle.close();
  }
}

async function* chunksFrom(open: OpenFile, offset: number): AsyncGenerator<Buffer> {
  for (let at = offset; at < open.stats.size;) {
    const chunk = await readAt(open, at, CHUNK_BYTES);
    if (chunk.length === 0) return;
    yield chunk;
    at += chunk.length;
  }
}

/**
 * Streams a file's bytes from an offset, up to the size that the file was found with. For a gzipped file, the
 * offset is into the decompressed contents.
 */
export async function* bytesFrom(open: OpenFile, offset: number): AsyncGenerator<Buffer> {
  if (!isGzipped(open.file)) return yield* chunksFrom(open, offset);
  let toSkip = offset;
  for await (const chunk of pipeline(
    chunksFrom(open, 0),
    createGunzip({ chunkSize: CHUNK_BYTES }),
    () => {},
  ) as AsyncIterable<Buffer>) {
    if (toSkip < chunk.length) yield chunk.subarray(toSkip);
    toSkip = Math.max(0, toSkip - chunk.length);
  }
}

export async function bytesBefore(open: OpenFile, offset: number, length: number): Promise<Buffer> {
  const wanted = Math.min(offset, length);
  let bytes = Buffer.alloc(0);
  if (wanted === 0) return bytes;
  for await (const chunk of bytesFrom(open, offset - wanted)) {
    bytes = Buffer.concat([bytes, chunk.subarray(0, wanted - bytes.length)]);
    if (bytes.length === wanted) break;
  }
  return bytes;
}
