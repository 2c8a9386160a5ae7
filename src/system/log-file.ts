import fs from 'node:fs';
import { type Instant, stamp } from '../core/time.js';
import { PRIVATE_FILE } from './disk.js';

const ROTATE_AT = 512 * 1024;

/** Renames a full log to `FILE.1`, so that the two files total about a megabyte. */
export function rotateIfFull(file: string): void {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  if (stats?.isFile() && stats.size > ROTATE_AT) fs.renameSync(file, `${file}.1`);
}

/** Appends dated text to a log. */
export function logWriter(file: string, now: () => Instant): (text: string) => void {
  return (text) => {
    rotateIfFull(file);
    // The user may point the log at a device or a pipe, and a pipe that nobody reads must not block the sweep.
    const { O_APPEND, O_CREAT, O_NONBLOCK, O_WRONLY } = fs.constants;
    const descriptor = fs.openSync(file, O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK, PRIVATE_FILE);
    try {
      fs.writeFileSync(descriptor, `${stamp(now())} ${text}`);
    } finally {
      fs.closeSync(descriptor);
    }
  };
}
