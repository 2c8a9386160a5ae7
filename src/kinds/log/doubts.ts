import { Problem } from '../../core/errors.js';
import { MAX_LINE_BYTES, MIB } from '../../core/limits.js';
import { type Instant, stamp } from '../../core/time.js';
import type { FoundFile } from '../files/find-files.js';

/** A reason why a matching line may have been missed. */
export interface Doubt {
  category: string;
  detail: string;
  fix: string;
  /** The doubt may come from how this log is always kept, so a watcher does not report the doubt each time. */
  isRoutine?: boolean;
  /** What a trigger says of a routine doubt about lost lines. Such a doubt is reported again after a week. */
  note?: string;
}

/** What a watcher remembers of its doubts. */
export interface Doubts {
  /** The text of the latest doubt since the watcher last fired. */
  last?: string;
  /** The categories of the routine doubts that the watcher has already reported. */
  told?: string[];
  /** When each of those categories was last reported. Version 0.3.0 stored no such times. */
  toldAt?: Record<string, Instant>;
}

/**
 * Makes the doubt for an overlong line. The mtime keeps a line at the same offset of the next log from
 * looking already reported.
 */
export const tooLong = ({ file, stats }: FoundFile, offset: number): Doubt => ({
  category: 'too_large',
  detail: `the line at byte ${offset} of ${file} (as of ${stamp(stats.mtimeMs)}) is longer than the limit of ${MAX_LINE_BYTES / MIB} MiB, and the rest of it was not searched`,
  fix: 'Search that line by hand, and have the program write shorter ones.',
});

export const asProblem = ({ category, detail, fix }: Doubt) => new Problem(category, detail, fix);

export const unreadableArchive = ({ file, stats }: FoundFile): Doubt => ({
  category: 'rotation',
  detail: `${file} was written until ${stamp(stats.mtimeMs)}, after the check before, and cannot be read, so a line may have been missed`,
  fix: 'Search it by hand. Have the log compressed with gzip, or one rotation later (delaycompress).',
});

export const goneLog = (log: string, noticedAt: Instant): Doubt => ({
  category: 'rotation',
  detail: `${log} was deleted, replaced or moved away before the check at ${stamp(noticedAt)}, so its last lines may have been missed`,
  fix: 'Search the old file by hand. Have it kept beside the log, under a name such as app.log.1.',
  isRoutine: true,
  note: `${log} was replaced or moved away, so lines may have been missed`,
});

export const emptiedLog = (log: string, noticedAt: Instant): Doubt => ({
  category: 'emptied',
  detail: `${log} was emptied or written anew before the check at ${stamp(noticedAt)}, and no copy is beside it, so lines may have been missed`,
  fix: 'If it was copied elsewhere, search the copy by hand, and have copies kept beside the log, under a name such as app.log.1.',
  isRoutine: true,
  note: `${log} was written anew, so lines may have been missed`,
});

export const otherEncoding = (file: string): Doubt => ({
  category: 'encoding',
  detail: `${file} has text that is not UTF-8, in which the pattern's letters outside ASCII cannot match`,
  fix: 'Write a dot for each such letter: watchers edit ID --match PATTERN',
  isRoutine: true,
});
