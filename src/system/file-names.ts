// A file's name is bytes, and need not be UTF-8. Such a name is held as a string with a lone surrogate for
// each high byte.
import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import { requireAnswering } from './mounts.js';

const ESCAPE = 0xdc00;

function asText(name: Buffer): string {
  if (isUtf8(name)) return name.toString();
  return String.fromCharCode(...Array.from(name, (byte) => (byte < 0x80 ? byte : ESCAPE + byte)));
}

/** Converts a path to the form that `fs` needs, turning lone surrogates back into the bytes that they stand for. */
export function systemPath(file: string): string | Buffer {
  if (file.isWellFormed()) return file;
  const bytesOf = (character: string) =>
    Buffer.from(character.isWellFormed() ? Buffer.from(character) : [character.charCodeAt(0) - ESCAPE]);
  return Buffer.concat(Array.from(file, bytesOf));
}

/** A directory's entries, under names that `systemPath` can find again. */
export async function readDirectory(directory: string): Promise<fs.Dirent[]> {
  requireAnswering(directory);
  const entries = await fs.promises.readdir(systemPath(directory), {
    withFileTypes: true,
    encoding: 'buffer',
  });
  return entries.map((entry) => Object.assign(entry as unknown as fs.Dirent, { name: asText(entry.name) }));
}
