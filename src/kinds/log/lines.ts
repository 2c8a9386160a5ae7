import { isUtf8 } from 'node:buffer';
import { MAX_LINE_BYTES } from '../../core/limits.js';
import { bytesBefore, bytesFrom, type OpenFile } from './bytes.js';

export interface Lines {
  text: string;
  /** The file offset just after these lines. */
  end: number;
  /** Whether the text ends at a newline. It is false for a last line that has no newline yet. */
  isEnded: boolean;
  /** The first line is longer than the limit, and `text` has only part of it. */
  isCut: boolean;
  /** Some of the lines' bytes are not valid in the log's encoding. */
  isGarbled: boolean;
}

const UTF_8 = { name: 'utf-8', newline: Buffer.from([10]) };
const BY_BYTE_ORDER_MARK: Record<string, typeof UTF_8> = {
  fffe: { name: 'utf-16le', newline: Buffer.from([10, 0]) },
  feff: { name: 'utf-16be', newline: Buffer.from([0, 10]) },
};

export const encodingOf = async (file: OpenFile) =>
  BY_BYTE_ORDER_MARK[(await bytesBefore(file, 2, 2)).toString('hex')] ?? UTF_8;

/** Counts the bytes up to and including the last newline. `position` is the offset of `bytes` in their file. */
export function endOfLines(bytes: Buffer, position: number, newline: Buffer): number {
  let at = bytes.lastIndexOf(newline);
  // In UTF-16, the halves of two neighbouring characters can look like a newline.
  while (at >= 0 && (position + at) % newline.length > 0)
    at = at === 0 ? -1 : bytes.lastIndexOf(newline, at - 1);
  return at < 0 ? 0 : at + newline.length;
}

/** Yields a file's whole lines from `offset`, a chunk at a time, and then any unfinished last line. */
export async function* linesOf(file: OpenFile, offset: number): AsyncGenerator<Lines> {
  const encoding = await encodingOf(file);
  const { name, newline } = encoding;
  const decoder = new TextDecoder(name);
  let unfinished: Buffer[] = [];
  let length = 0;
  // A stored offset may be in the middle of a UTF-16 newline.
  let position = offset + (offset % newline.length);
  const lines = (rest: Buffer[], end: number): Lines => {
    const bytes = Buffer.concat([...unfinished, ...rest]);
    const [isEnded, isCut] = [rest.length > 0, length > MAX_LINE_BYTES];
    const isGarbled = encoding === UTF_8 && isEnded && !isCut && !isUtf8(bytes);
    return { text: decoder.decode(bytes), end, isEnded, isCut, isGarbled };
  };
  for await (const chunk of bytesFrom(file, position)) {
    const end = endOfLines(chunk, position, newline);
    if (end > 0) {
      yield lines([chunk.subarray(0, end - newline.length)], position + end);
      [unfinished, length] = [[], 0];
    }
    if (length <= MAX_LINE_BYTES) unfinished.push(chunk.subarray(end));
    length += chunk.length - end;
    position += chunk.length;
  }
  if (length > 0) yield lines([], position);
}
