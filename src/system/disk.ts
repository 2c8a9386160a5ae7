import fs from 'node:fs';
import path from 'node:path';

export type Content = string | Iterable<string>;

/** Every write to state goes through one of these. */
export interface Disk {
  /** All or nothing, and durable on return. `beforeSwap` may throw to call it off. */
  replace(file: string, content: Content, beforeSwap?: () => void): void;
  /** Durable on return. A failed append is taken back. */
  append(file: string, text: string): void;
  /** All or nothing, but not flushed: for what can be made again. */
  replaceUnflushed(file: string, content: string | { copyOf: string }, beforeSwap?: () => void): void;
}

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

/** Opening a FIFO in the usual way would wait for ever for its other end. */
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

/** For a file of ours that holds nothing worth keeping: whatever else stands in its place is removed. */
export function clearUnlessRegular(file: string): void {
  if (fs.lstatSync(file, { throwIfNoEntry: false })?.isFile() === false)
    fs.rmSync(file, { recursive: true, force: true });
}

export function readAt(descriptor: number, position: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  return buffer.subarray(0, fs.readSync(descriptor, buffer, 0, length, position));
}

/** Changes whenever the file does. */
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

function keepAccess(descriptor: number, { mode, uid, gid }: fs.Stats): void {
  try {
    fs.fchmodSync(descriptor, mode);
    fs.fchownSync(descriptor, uid, gid);
  } catch {
    // Some file systems have neither, and only root may give a file away. It then stays private.
  }
}

export const realDisk: Disk = {
  replace(file, content, beforeSwap) {
    const old = fs.statSync(file, { throwIfNoEntry: false });
    // A link stays a link, such as one into a folder of dotfiles.
    const target = old ? fs.realpathSync.native(file) : file;
    // Writers take turns, so one name will do, and what a kill leaves there goes at the next save.
    const temporary = `${target}.writing`;
    clearUnlessRegular(temporary);
    try {
      withFile(temporary, 'w', (descriptor) => {
        for (const piece of typeof content === 'string' ? [content] : content)
          fs.writeFileSync(descriptor, piece);
        if (old) keepAccess(descriptor, old);
        fs.fsyncSync(descriptor);
      });
      beforeSwap?.();
      fs.renameSync(temporary, target);
    } catch (error) {
      fs.rmSync(temporary, { force: true });
      throw error;
    }
    flushDirectoryOf(target);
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
