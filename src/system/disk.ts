import { onFirstUse } from '../core/on-first-use.js';

import fs from 'node:fs';
import path from 'node:path';
import type WriteFileAtomic from 'write-file-atomic';

export type Content = string | Iterable<string>;

/** The interface through which all state is written. */
export interface Disk {
  /**
   * Replaces a file atomically, and is durable on return. `beforeSwap` may throw to cancel the replacement. Returns a
   * signature that the file has only while it holds this content.
   */
  replace(file: string, content: Content, beforeSwap?: () => void): string;
  /** Appends text, and is durable on return. A failed append is rolled back. */
  append(file: string, text: string): void;
  /** Replaces a file atomically, without flushing it. Use this for files that can be made again. */
  replaceUnflushed(file: string, content: string | { copyOf: string }, beforeSwap?: () => void): void;
}

const writeFileAtomic = onFirstUse<typeof WriteFileAtomic>('write-file-atomic');

export const PRIVATE_FILE = 0o600;

export function makePrivateDirectory(directory: string): void {
  fs.mkdirSync(directory, { recursive: true, mode: 0o700 });
}

const { O_APPEND, O_CREAT, O_EXCL, O_NONBLOCK, O_RDONLY, O_TRUNC, O_WRONLY } = fs.constants;
const FLAGS = {
  r: O_RDONLY,
  a: O_WRONLY | O_CREAT | O_APPEND,
  w: O_WRONLY | O_CREAT | O_TRUNC,
  wx: O_WRONLY | O_CREAT | O_EXCL,
};

/**
 * Opens a file, and throws unless it is a regular file. A blocking open of a FIFO would wait for ever for its
 * other end.
 */
export function openRegular(file: string, flags: keyof typeof FLAGS): number {
  const descriptor = fs.openSync(file, FLAGS[flags] | O_NONBLOCK, PRIVATE_FILE);
  if (fs.fstatSync(descriptor).isFile()) return descriptor;
  fs.closeSync(descriptor);
  throw Object.assign(new Error(`${file} is not a regular file`), { code: 'EFTYPE' });
}

export function withFile<T>(file: string, flags: keyof typeof FLAGS, use: (descriptor: number) => T): T {
  const descriptor = openRegular(file, flags);
  try {
    return use(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

export function isDanglingLink(file: string): boolean {
  return !fs.existsSync(file) && fs.lstatSync(file, { throwIfNoEntry: false }) !== undefined;
}

/** Removes whatever is at this path unless it is a regular file. Use this only for our own disposable files. */
export function clearUnlessRegular(file: string): void {
  if (fs.lstatSync(file, { throwIfNoEntry: false })?.isFile() === false)
    fs.rmSync(file, { recursive: true, force: true });
}

export function readAt(descriptor: number, position: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  return buffer.subarray(0, fs.readSync(descriptor, buffer, 0, length, position));
}

/** Throws unless a directory can take a new file of this size. Permissions alone say nothing of a full disk or a quota. */
export function tryWriting(directory: string, size: number): void {
  const file = path.join(directory, `trial-${process.pid}`);
  withFile(file, 'w', (descriptor) => {
    fs.unlinkSync(file);
    fs.writeFileSync(descriptor, Buffer.alloc(size));
  });
}

/** Gives a string that changes whenever the file changes. */
export function signatureOf(file: string): string {
  const stats = fs.statSync(file, { bigint: true, throwIfNoEntry: false });
  return stats ? `${stats.ino}:${stats.size}:${stats.mtimeNs}:${stats.ctimeNs}` : 'missing';
}

function flushDirectoryOf(file: string): void {
  const descriptor = fs.openSync(path.dirname(file), 'r');
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/**
 * Removes the temporary files that a killed save left beside a file. Writers take turns, so no other save is
 * under way.
 */
function removeLeftovers(file: string, note: string): void {
  clearUnlessRegular(note);
  const noted =
    fs.existsSync(note) && withFile(note, 'r', (descriptor) => readAt(descriptor, 0, 4096).toString());
  const directory = path.dirname(file);
  for (const name of fs.readdirSync(directory)) {
    const other = path.join(directory, name);
    if (!other.startsWith(`${file}.`) || !/^\d+$/.test(other.slice(file.length + 1))) continue;
    // A user's backup may have such a name too (watchers.json.20270104), so only a noted or empty file is removed.
    if (name === noted || fs.lstatSync(other).size === 0) fs.rmSync(other, { force: true });
  }
}

/** A symbolic link, such as one into a folder of dotfiles, is kept, and its target is replaced. */
function pathsOfSave(file: string): { target: string; note: string } {
  const target = fs.existsSync(file) ? fs.realpathSync.native(file) : file;
  return { target, note: `${target}.writing` };
}

/** Clears up after a killed save, when no new save of the file follows. The caller must hold the writers' lock. */
export function clearKilledSave(file: string): void {
  const { target, note } = pathsOfSave(file);
  if (!fs.existsSync(note)) return;
  removeLeftovers(target, note);
  fs.rmSync(note, { force: true });
}

export const realDisk: Disk = {
  replace(file, content, beforeSwap) {
    const old = fs.statSync(file, { throwIfNoEntry: false });
    const { target, note } = pathsOfSave(file);
    removeLeftovers(target, note);
    let written = '';
    // write-file-atomic would report success after a short write on a full disk, so this callback writes the data.
    const fill = (temporary: string) => {
      withFile(note, 'w', (descriptor) => fs.writeFileSync(descriptor, path.basename(temporary)));
      withFile(temporary, 'w', (descriptor) => {
        for (const piece of typeof content === 'string' ? [content] : content)
          fs.writeFileSync(descriptor, piece);
        fs.fsyncSync(descriptor);
      });
      // The signature's last part is the change time, which the rename moves.
      written = signatureOf(temporary).replace(/\d+$/, '');
      beforeSwap?.();
    };
    try {
      writeFileAtomic().sync(target, '', {
        mode: old?.mode ?? PRIVATE_FILE,
        fsync: false,
        tmpfileCreated: fill,
      });
    } finally {
      fs.rmSync(note, { force: true });
    }
    flushDirectoryOf(target);
    // An editor may have saved during the flush.
    const signature = signatureOf(target);
    return signature.startsWith(written) ? signature : written;
  },

  append(file, text) {
    withFile(file, 'a', (descriptor) => {
      const { size } = fs.fstatSync(descriptor);
      try {
        fs.writeFileSync(descriptor, text);
        fs.fdatasyncSync(descriptor);
      } catch (error) {
        fs.ftruncateSync(descriptor, size);
        throw error;
      }
      if (size === 0) flushDirectoryOf(file);
    });
  },

  replaceUnflushed(file, content, beforeSwap) {
    const temporary = `${file}.new`;
    try {
      clearUnlessRegular(temporary);
      if (typeof content === 'string') fs.writeFileSync(temporary, content, { mode: PRIVATE_FILE });
      else {
        fs.copyFileSync(content.copyOf, temporary, fs.constants.COPYFILE_FICLONE);
        fs.chmodSync(temporary, PRIVATE_FILE);
      }
      beforeSwap?.();
      clearUnlessRegular(file);
      fs.renameSync(temporary, file);
    } catch (error) {
      fs.rmSync(temporary, { force: true });
      throw error;
    }
  },
};

/** The bytes in a directory's files, at any depth. What cannot be read, or goes meanwhile, counts as nothing. */
export function sizeOfDirectory(directory: string): number {
  try {
    return fs.readdirSync(directory, { withFileTypes: true }).reduce((sum, entry) => {
      const file = path.join(directory, entry.name);
      return (
        sum +
        (entry.isDirectory()
          ? sizeOfDirectory(file)
          : (fs.lstatSync(file, { throwIfNoEntry: false })?.size ?? 0))
      );
    }, 0);
  } catch {
    return 0;
  }
}
