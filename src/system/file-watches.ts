import fs from 'node:fs';
import path from 'node:path';
import { remoteTest } from './mounts.js';

/**
 * Watches paths that may not exist yet, or may be replaced. Events only bring the next poll forward, so a
 * failure to watch is ignored.
 */
export class FileWatches {
  readonly #open = new Map<string, fs.FSWatcher>();

  constructor(private readonly onChange: () => void) {}

  /** Sets the watched paths. Call this again after each change, because a watch follows the file, not its name. */
  watch(files: readonly string[]): void {
    const wanted = new Set<string>();
    // A network mount sends no events, and watching a dead mount would hang.
    const isRemote = remoteTest();
    for (const file of files.filter((each) => !isRemote(each))) {
      this.#add(file, '', wanted);
      let child = file;
      while (child !== '/' && !this.#add(path.dirname(child), path.basename(child), wanted))
        child = path.dirname(child);
    }
    for (const [key, watcher] of this.#open) {
      if (wanted.has(key)) continue;
      watcher.close();
      this.#open.delete(key);
    }
  }

  close(): void {
    this.watch([]);
  }

  /**
   * Watches `target` for names that start with `namePrefix`, so that a log's rotated copies count too.
   * Returns false on failure.
   */
  #add(target: string, namePrefix: string, wanted: Set<string>): boolean {
    try {
      const { ino, birthtimeMs } = fs.statSync(target);
      const key = [target, namePrefix, ino, birthtimeMs].join('\n');
      wanted.add(key);
      const listener = (_event: string, name: string | null) =>
        (name === null || name.startsWith(namePrefix)) && this.onChange();
      if (!this.#open.has(key))
        this.#open.set(
          key,
          fs.watch(target, listener).on('error', () => {}),
        );
      return true;
    } catch {
      return false;
    }
  }
}
