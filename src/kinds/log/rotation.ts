import fs from 'node:fs';
import path from 'node:path';
import { wholeSeconds } from '../../core/time.js';
import { systemPath } from '../../system/file-names.js';
import { type FoundFile, statIfPresent } from '../files/find-files.js';
import { isGzipped, RotatedMeanwhile, UNREADABLE_ARCHIVE, withOpen } from './bytes.js';
import { type Cursor, holdsPlace, isUntouched, type Place, type Segment } from './cursor.js';

const ROTATED_SUFFIX = /^[-._](old|\d[\d_.T-]*)(\.log)?(\.gz)?$/;
/** Matches the number or date that rotation appends to a log's name. Rotation deletes such files when they are old. */
export const IS_A_COPY = /[-._]\d[\d_.T-]*$/;
/** The most rotated files from before the last check that are examined. All newer rotated files are read. */
const MOST_OLDER = 20;

const withoutDate = (name: string) => name.replace(/\d+/g, '0').replace(/\.gz$/, '');

/**
 * Finds the rotated files beside a log, such as app.log.1, app.log-20270104.gz and app.2027-01-04.log. For a
 * link's target, the same name with other numbers counts too.
 */
function copiesBeside(log: string, places: Place[], { isTarget }: { isTarget: boolean }): FoundFile[] {
  const { dir, base, name: stem } = path.parse(log);
  const names = statIfPresent(dir) ? fs.readdirSync(systemPath(dir)) : [];
  return names.flatMap((name): FoundFile[] => {
    const withoutArchiveSuffix = name.replace(UNREADABLE_ARCHIVE, '');
    const isNamedSo =
      (name !== base && withoutArchiveSuffix.replace(/\.gz$/, '') === base) ||
      (isTarget && withoutDate(withoutArchiveSuffix) === withoutDate(base)) ||
      [base, stem].some(
        (start) => name.startsWith(start) && ROTATED_SUFFIX.test(withoutArchiveSuffix.slice(start.length)),
      );
    const mayBeCopy = isNamedSo || (name !== base && name.startsWith(stem));
    const stats = mayBeCopy ? statIfPresent(path.join(dir, name)) : undefined;
    return stats?.isFile() && (isNamedSo || places.some(({ inode }) => inode === stats.ino))
      ? [{ file: path.join(dir, name), stats }]
      : [];
  });
}

/** A rotation renames several files in turn, so a listing that overlaps one may lack a file. Two that agree do not. */
export function requireSameListing(first: readonly FoundFile[], second: readonly FoundFile[]): void {
  const textOf = (files: readonly FoundFile[]) =>
    files
      .map(({ file, stats }) => `${stats.ino} ${file}`)
      .sort()
      .join('\n');
  if (textOf(first) !== textOf(second)) throw new RotatedMeanwhile();
}

/** Finds the log's most recently rotated file, which a program may still hold open. */
export function lastRotated(log: string): FoundFile | undefined {
  return copiesBeside(log, [], { isTarget: false })
    .filter(({ file }) => file.startsWith(log) && IS_A_COPY.test(file))
    .sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)[0];
}

/** Lists the rotated files that may hold what was written to the log since the cursor, newest first. */
function earlierFiles(log: string, cursor: Cursor, isOther: (copy: FoundFile) => boolean): FoundFile[] {
  const { target, at, rotated = [] } = cursor;
  const places = [cursor, ...rotated];
  const copies = [
    ...copiesBeside(log, places, { isTarget: false }),
    ...(target ? copiesBeside(target, places, { isTarget: true }) : []),
  ].filter(isOther);
  const byInode = new Map(copies.map((copy) => [copy.stats.ino, copy]));
  const all = [...byInode.values()].sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);
  return all.slice(0, all.filter(({ stats }) => stats.mtimeMs >= at).length + MOST_OLDER);
}

/**
 * Finds the rotated log: by inode if it was renamed, by content if it was copied. The file is removed from
 * `copies`.
 */
async function takeRotatedFile(
  copies: Set<FoundFile>,
  from: Place,
  mayBeCopy: (copy: FoundFile) => boolean,
): Promise<Segment | undefined> {
  const same = [...copies].filter(({ stats }) => stats.ino === from.inode);
  for (const copy of new Set([...same, ...[...copies].filter(mayBeCopy)]))
    if (await holdsPlace(copy, from)) {
      copies.delete(copy);
      return { ...copy, from };
    }
  return undefined;
}

/** Whether a file has the mtime recorded in a place. Compressors keep the original's mtime, some only to the second. */
const hasTimeOf = ({ stats }: FoundFile, { modified }: Place) =>
  modified !== undefined &&
  (Math.abs(stats.mtimeMs - modified) < 1 || stats.mtimeMs === wholeSeconds(modified));

export interface LogLocation {
  /** The log's path. */
  log: string;
  /** The file that is at the log's path now. */
  current: FoundFile | undefined;
  /** Whether `current` still has the bytes that were read up to the cursor. */
  isInPlace: boolean;
  /** The inodes of the files that are read under their own names. */
  watched: ReadonlySet<number>;
}

export interface Trail {
  /** The cursor's rotated files that still exist. */
  rotated: Segment[];
  /** The files that have held the log since the cursor, oldest first. */
  segments: Segment[];
  /** A rotated file that was written after the cursor, and is compressed in a format that cannot be read. */
  archive?: FoundFile;
  /** What became of the cursor's file, if no rotated copy of it was found. */
  fate?: 'rewritten' | 'gone';
}

/** Follows a log across rotation by renaming, copying, compressing or moving a link. */
export async function trailOf(
  { log, current, isInPlace, watched }: LogLocation,
  cursor: Cursor,
): Promise<Trail> {
  const { rotated: earlier = [], at, target: _target, missingSince: _missingSince, ...place } = cursor;
  const resting = earlier.flatMap(({ file, ...from }) => {
    const stats = statIfPresent(file);
    return stats && !watched.has(stats.ino) && isUntouched({ file, stats }, from)
      ? [{ file, stats, from }]
      : [];
  });
  const isSameFile = current?.stats.ino === place.inode;
  // At offset 0, a file that was copied and truncated looks like one that was not, so the file must also be untouched.
  const isUnmoved = isSameFile && isInPlace && (place.offset > 0 || isUntouched(current, place));
  if (isUnmoved && resting.length === earlier.length)
    return { rotated: resting, segments: [{ ...current, from: place }] };

  const list = () => earlierFiles(log, cursor, ({ stats }) => !watched.has(stats.ino));
  // The log is open during the listing, so that a copy which is made too late for the listing is noticed.
  const all = current ? await withOpen(current, () => Promise.resolve(list())) : list();
  requireSameListing(all, list());
  // If the log has moved on, the listing has files that are newer than `current`.
  if (current && statIfPresent(log)?.ino !== current.stats.ino) throw new RotatedMeanwhile();
  const copies = new Set(all.filter(({ file }) => !UNREADABLE_ARCHIVE.test(file)));
  // A new file that begins with the same bytes as the old file is still new, if the old file is found beside it.
  const left = await takeRotatedFile(copies, place, () => !isInPlace);
  const rotated: Segment[] = [];
  for (const { file: _file, ...from } of earlier) {
    const since = wholeSeconds(from.modified ?? 0);
    const found = await takeRotatedFile(
      copies,
      from,
      ({ file, stats }) => isGzipped(file) && stats.mtimeMs >= since,
    );
    if (found) rotated.push(found);
  }
  const goesOn = isInPlace && !left;
  // An empty file is identified only by its inode, which a later file may have reused.
  const leftAt = left && place.offset > 0 ? left.stats.mtimeMs : at;
  const isLater = ({ stats }: FoundFile) => stats.mtimeMs > leftAt && stats.birthtimeMs > at;
  const between = goesOn && place.offset > 0 ? [] : [...copies].filter(isLater).reverse();

  const readUpTo = Math.max(at, ...[place, ...earlier].map(({ modified = 0 }) => modified + 1));
  const archive = all.find(
    ({ file, stats }) =>
      UNREADABLE_ARCHIVE.test(file) &&
      stats.mtimeMs > readUpTo &&
      !statIfPresent(file.replace(UNREADABLE_ARCHIVE, '')),
  );
  // An empty log that was filled and emptied again has only a new mtime to show for that.
  const isEmptyAgain =
    isSameFile && current.stats.size === 0 && place.size === 0 && !isUntouched(current, place);
  const isAccountedFor =
    place.inode === null ||
    (isInPlace && !isEmptyAgain) ||
    Boolean(left ?? archive) ||
    (place.offset === 0 &&
      copiesBeside(log, [], { isTarget: false }).some(({ stats }) => stats.birthtimeMs > at)) ||
    all.some(
      (copy) => (UNREADABLE_ARCHIVE.test(copy.file) || isGzipped(copy.file)) && hasTimeOf(copy, place),
    );
  // A new file is often given the inode of one that was just deleted.
  const fate = isSameFile && current.stats.birthtimeMs <= at ? 'rewritten' : 'gone';
  return {
    rotated,
    segments: [
      ...(left ? [left] : []),
      ...between,
      ...(current ? [{ ...current, from: goesOn ? place : undefined }] : []),
    ],
    archive,
    fate: isAccountedFor ? undefined : fate,
  };
}
