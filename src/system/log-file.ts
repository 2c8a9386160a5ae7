import fs from 'node:fs';
import { type Instant, stamp } from '../core/time.js';
import { PRIVATE_FILE } from './disk.js';

const ROTATE_AT = 512 * 1024;

/** Appends dated text to a log. A full one becomes `FILE.1`, so the two stay around a megabyte. */
export function logWriter(file: string, now: () => Instant): (text: string) => void {
  return (text) => {
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    if (stats?.isFile() && stats.size > ROTATE_AT) fs.renameSync(file, `${file}.1`);
    fs.appendFileSync(file, `${stamp(now())} ${text}`, { mode: PRIVATE_FILE });
  };
}
