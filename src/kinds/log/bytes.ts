import fs from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { systemPath } from '../../system/file-names.js';

export const CHUNK_BYTES = 256 * 1024;

export const isGzipped = (file: string) => file.endsWith('.gz');

/** The endings of compressed files that cannot be read. */
export const UNREADABLE_ARCHIVE = /\.(bz2|xz|zst|zip|lz4|lzma)$/i;

/** Streams a file's bytes from an offset. For a gzipped file, the offset is into the decompressed contents. */
export async function* bytesFrom(file: string, offset: number): AsyncGenerator<Buffer> {
  if (!isGzipped(file))
    return yield* fs.createReadStream(systemPath(file), { start: offset, highWaterMark: CHUNK_BYTES });
  let toSkip = offset;
  for await (const chunk of pipeline(
    fs.createReadStream(systemPath(file)),
    createGunzip({ chunkSize: CHUNK_BYTES }),
    () => {},
  ) as AsyncIterable<Buffer>) {
    if (toSkip < chunk.length) yield chunk.subarray(toSkip);
    toSkip = Math.max(0, toSkip - chunk.length);
  }
}

export async function bytesBefore(file: string, offset: number, length: number): Promise<Buffer> {
  const wanted = Math.min(offset, length);
  let bytes = Buffer.alloc(0);
  if (wanted === 0) return bytes;
  for await (const chunk of bytesFrom(file, offset - wanted)) {
    bytes = Buffer.concat([bytes, chunk.subarray(0, wanted - bytes.length)]);
    if (bytes.length === wanted) break;
  }
  return bytes;
}
